import type { ApiError } from "../errors.ts";

/** The error body of Rackwire's own routes. */
export const ownErrorBody = ({ status, message }: ApiError) => ({ error: { code: status, message } });

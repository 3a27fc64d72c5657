/** Errors with upstream's type names, which clients match on. */
import { ApiError } from "../../errors.ts";

/** @example throw fault(409, "NetworkInUse", `Unable to complete operation on network ${id}.`); */
export const fault = (status: number, type: string, message: string) =>
  new ApiError(status, message, {}, type);

export const invalidInput = (reason: string) =>
  fault(400, "InvalidInput", `Invalid input for operation: ${reason}.`);

export const badRequest = (resource: string, reason: string) =>
  fault(400, "BadRequest", `Bad ${resource} request: ${reason}.`);

export const noSuchResource = () => fault(404, "HTTPNotFound", "The resource could not be found.");

const PLAIN_TYPES: Record<number, string> = {
  400: "HTTPBadRequest",
  401: "HTTPUnauthorized",
  403: "PolicyNotAuthorized",
  404: "HTTPNotFound",
  405: "HTTPMethodNotAllowed",
  409: "HTTPConflict",
  413: "HTTPRequestEntityTooLarge",
  414: "HTTPRequestURITooLong",
  415: "HTTPUnsupportedMediaType",
  429: "HTTPTooManyRequests",
  503: "HTTPServiceUnavailable",
};

export const errorBody = ({ status, type, message }: ApiError) => ({
  NeutronError: { type: type ?? PLAIN_TYPES[status] ?? "HTTPInternalServerError", message, detail: "" },
});

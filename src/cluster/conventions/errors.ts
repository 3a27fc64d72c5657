/** How an opcode fails. A job's result names the class, and clients match on it and on the code. */
import { ApiError } from "../../errors.ts";

export type ErrorCode =
  | "already_exists"
  | "environment_error"
  | "insufficient_resources"
  | "internal_error"
  | "resolver_error"
  | "resource_not_unique"
  | "temp_insufficient_resources"
  | "unknown_entity"
  | "wrong_input"
  | "wrong_state";

export type EncodedError = [errorClass: string, args: unknown[]];

export class OpError extends Error {
  readonly encoded: EncodedError;

  constructor(errorClass: string, message: string, ...rest: unknown[]) {
    super(message);
    this.encoded = [errorClass, [message, ...rest]];
  }
}

/** A check failed, and nothing was changed. */
export const refused = (code: ErrorCode, message: string) => new OpError("OpPrereqError", message, code);
export const wrongInput = (message: string) => refused("wrong_input", message);
export const wrongState = (message: string) => refused("wrong_state", message);
export const unknownEntity = (message: string) => refused("unknown_entity", message);
export const alreadyExists = (message: string) => refused("already_exists", message);
export const notSupported = (what: string) => wrongInput(`Rackwire does not support ${what}`);
export const execFailed = (message: string) => new OpError("OpExecError", message);

const CODES: Record<number, ErrorCode> = { 404: "unknown_entity", 409: "wrong_state" };

/** Another API's refusal counts as a failed check. Undefined for a fault that may pass. */
export function asOpError(error: unknown): OpError | undefined {
  if (error instanceof OpError) return error;
  if (!(error instanceof ApiError) || error.status >= 500) return undefined;
  return refused(CODES[error.status] ?? "wrong_input", error.message);
}

/** What can be told of a failure, whatever was thrown. */

/** Node's or OpenSSL's name for the cause. Unlike a message, it never quotes a path or a secret. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "unknown error";
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A program's output, to be quoted in a message. */
export const withoutControls = (output: string): string => output.replace(/[\p{Cc}\s]+/gu, " ").trim();

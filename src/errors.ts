/** The one error that rules throw. Each API turns it into its own error body, at the edge. */
export class ApiError extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;
  /** Upstream's name for it, in an API whose error body has one. */
  readonly type: string | undefined;

  constructor(status: number, message: string, headers: Record<string, string> = {}, type?: string) {
    super(message);
    this.status = status;
    this.headers = headers;
    this.type = type;
  }
}

export const invalid = (message: string) => new ApiError(400, message);
export const notFound = (message: string) => new ApiError(404, message);
export const conflict = (message: string) => new ApiError(409, message);
export const unavailable = (message: string) => new ApiError(503, message, { "Retry-After": "2" });

const INTERRUPTED = "Interrupted: ";

/**
 * A fault that passes, and so is no reason for work to fail. It is no `ApiError`, which a rule may take for a
 * refusal, and it is known by its message, which alone gets out of a Durable Object.
 */
export const interrupted = (message: string) => new Error(INTERRUPTED + message);

/** What to tell the caller, if the fault is one that passes. */
export function interruptionIn(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  if (error.message.startsWith(INTERRUPTED)) return error.message.slice(INTERRUPTED.length);
  // The platform marks the errors of an object that was reset by a deploy, or is overloaded.
  if (!("retryable" in error || "overloaded" in error)) return undefined;
  return "The request was interrupted, and may have taken effect. Check, then try again.";
}

export const isInterruption = (error: unknown): boolean => interruptionIn(error) !== undefined;

/** An outcome as data, since an error loses its class on the way out of a Durable Object. */
export type Settled<Value> =
  { value: Value } | { error: Pick<ApiError, "status" | "message" | "headers" | "type"> };

export async function settle<Value>(work: Promise<Value>): Promise<Settled<Value>> {
  try {
    return { value: await work };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return {
      error: { status: error.status, message: error.message, headers: error.headers, type: error.type },
    };
  }
}

export function unwrap<Value>(settled: Settled<Value>): Value {
  if ("value" in settled) return settled.value;
  throw new ApiError(settled.error.status, settled.error.message, settled.error.headers, settled.error.type);
}

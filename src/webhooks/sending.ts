/** One request to a destination, and what it comes to. */
import { retryAfterMs } from "../bridges/protocol/retry-after.ts";
import type { Delivery } from "./store.ts";

/** One thing to say to a destination. */
export interface Message {
  id: string;
  type: string;
  eventId: number | null;
  send(): Promise<Result>;
}

export interface Result extends Pick<Delivery, "outcome" | "status" | "detail"> {
  retryAfterMs?: number;
  /** The receiver wants no more. */
  isGone?: boolean;
}

/** `who` begins a sentence. A redirect is never followed: it could lead past the allowed destinations. */
export function post(
  who: string,
  url: string,
  headers: Record<string, string>,
  body: string,
  timeoutSeconds: number,
): Promise<Response | Result> {
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  return fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "User-Agent": "Rackwire", ...headers },
    body,
    redirect: "manual",
    signal,
  }).catch(() => ({
    outcome: "failed",
    status: null,
    detail: signal.aborted
      ? `${who} did not answer within ${timeoutSeconds} s.`
      : `${who} could not be reached. Check that it is up, and that its certificate is trusted.`,
  }));
}

/** Frees the connection, however much the other side has left to say. */
export const discard = async (response: Response): Promise<void> =>
  response.body?.cancel().catch(() => undefined);

export function failure(who: string, response: Response, advice = ""): Result {
  const { status } = response;
  const redirect = status >= 300 && status < 400 ? ", a redirect, which is not followed" : "";
  const detail = `${who} answered ${status}${redirect}. ${advice}`.trimEnd();
  const asked = retryAfterMs(response.headers.get("Retry-After"), LONGEST_RETRY_AFTER_MS);
  return { outcome: "failed", status, detail, retryAfterMs: asked };
}

const FIRST_WAIT_MS = 1000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** How long to wait after so many failures in a row. The jitter keeps webhooks from retrying in step. */
export function backOff(failures: number, longestMs: number, retryAfter = 0): number {
  const own = Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), longestMs) * (1 - Math.random() / 4);
  return Math.ceil(Math.max(own, Math.min(retryAfter, LONGEST_RETRY_AFTER_MS)));
}

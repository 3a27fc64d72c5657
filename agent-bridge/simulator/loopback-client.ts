/** A simulated machine's network: it reaches loopback and nothing else. */
import { setTimeout as sleep } from "node:timers/promises";

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 1000;

export interface Answer {
  status: number;
  body: Buffer;
}

export function isLoopbackUrl(url: string): boolean {
  return URL.canParse(url) && /^(127(\.\d+){3}|\[::1\]|localhost)$/.test(new URL(url).hostname);
}

/** Undefined if the server is away: no route, no answer, or a 5xx. Throws only once `signal` is aborted. */
export async function callLoopback(
  url: string,
  request: RequestInit & { signal: AbortSignal },
): Promise<Answer | undefined> {
  if (!isLoopbackUrl(url)) return undefined;
  // fetch leaves a listener on the signal that it is given, and this one lives as long as the machine is on.
  const call = new AbortController();
  const abort = () => call.abort();
  request.signal.throwIfAborted();
  request.signal.addEventListener("abort", abort);
  try {
    const response = await fetch(url, { ...request, signal: call.signal, redirect: "manual" });
    const body = Buffer.from(await response.arrayBuffer());
    return response.status >= 500 ? undefined : { status: response.status, body };
  } catch {
    request.signal.throwIfAborted();
    return undefined;
  } finally {
    request.signal.removeEventListener("abort", abort);
  }
}

/** Repeats `attempt`, with growing pauses, until it gives something. */
export async function keepTrying<Value>(
  signal: AbortSignal,
  attempt: () => Promise<Value | undefined>,
): Promise<Value> {
  for (let pause = FIRST_RETRY_MS; ; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
    const value = await attempt();
    if (value !== undefined) return value;
    await sleep(pause, undefined, { signal });
  }
}

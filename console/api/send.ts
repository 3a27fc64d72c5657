/** One request to this origin, whoever is signed in. Pages use `client.ts`. */
import { waitAfterShedding } from "../../src/bridges/protocol/retry-after.ts";
import { ApiError, errorFrom } from "./errors.ts";

const TIMEOUT_MS = 30_000;

export interface RequestOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

/** Without credentials, a browser never answers a 401 with its own password dialog. */
export const FETCH_DEFAULTS = { credentials: "omit", cache: "no-store" } as const;

/** A link in an answer may name the server as a proxy sees it, and the token must go to no other origin. */
export function onThisOrigin(link: string): string {
  const { pathname, search } = new URL(link, location.origin);
  // The path of a link such as `x:@host` has no slash, and would run on into the origin.
  return `${location.origin}/${pathname.replace(/^\//, "")}${search}`;
}

async function exchange(method: string, path: string, body: unknown, options: RequestOptions) {
  const timeout = AbortSignal.timeout(options.timeoutMs ?? TIMEOUT_MS);
  try {
    const response = await fetch(onThisOrigin(path), {
      ...FETCH_DEFAULTS,
      method,
      headers: {
        Accept: "application/json",
        ...(body !== undefined && { "Content-Type": "application/json" }),
        ...options.headers,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: options.signal ? AbortSignal.any([options.signal, timeout]) : timeout,
    });
    return { response, text: await response.text() };
  } catch (error) {
    if (options.signal?.aborted) throw error;
    const cause = timeout.aborted ? "Rackwire did not answer in time." : "Rackwire cannot be reached.";
    throw new ApiError(0, method === "GET" ? cause : `${cause} The request may have taken effect.`);
  }
}

/** A request that was turned away for a limit is sent again, once the server's `Retry-After` has passed. */
export async function send<Body>(method: string, path: string, body: unknown, options: RequestOptions = {}) {
  for (let attempt = 1; ; attempt++) {
    const { response, text } = await exchange(method, path, body, options);
    if (response.ok) {
      // The caller names the type: the console ships with the server whose answers it reads.
      const parsed: Body = text ? JSON.parse(text) : undefined;
      return { body: parsed, headers: response.headers };
    }
    const waitMs = waitAfterShedding(response.headers, attempt);
    if (waitMs === undefined) throw errorFrom(response, text);
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

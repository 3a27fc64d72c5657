/** A small client of Rackwire's APIs, for the commands and for the local start's own setup. */
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { retryAfterMs, waitAfterShedding } from "../src/bridges/protocol/retry-after.ts";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export class RequestFailed extends Error {
  readonly status: number;
  readonly retryAfterMs: number;

  constructor(status: number, message: string, retryAfter?: string | null) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs(retryAfter);
  }
}

/** 0 if there was no answer. */
export const statusOf = (error: unknown) => (error instanceof RequestFailed ? error.status : undefined);

/** Waits before another try: for this long, or for as long as the server asked, if that is longer. */
export const restAfter = (error: unknown, ms: number): Promise<void> =>
  sleep(Math.max(ms, error instanceof RequestFailed ? error.retryAfterMs : 0));

const errorMessage = v.union([
  v.pipe(
    v.object({ error: v.object({ message: v.string() }) }),
    v.transform((body) => body.error.message),
  ),
  v.pipe(
    v.object({ error_message: v.pipe(v.string(), v.parseJson(), v.object({ faultstring: v.string() })) }),
    v.transform((body) => body.error_message.faultstring),
  ),
]);

type Fields = Record<string, string>;

export function refusal(
  origin: string,
  status: number,
  body: unknown,
  retryAfter?: string | null,
): RequestFailed {
  const told = v.safeParse(errorMessage, body);
  return new RequestFailed(status, told.success ? told.output : `${origin} answered ${status}`, retryAfter);
}

const lost =
  (url: string) =>
  (error: Error): never => {
    const { origin } = new URL(url);
    throw new RequestFailed(
      0,
      `cannot reach ${origin} (${error.cause ?? error.message}). Is Rackwire running?`,
    );
  };

/** A body may be empty or not JSON. One that breaks off is no answer. */
const bodyOf = (url: string, response: Response): Promise<unknown> =>
  response.json().catch((error: Error) => (error instanceof SyntaxError ? undefined : lost(url)(error)));

/** Anything but a success is thrown. A request that was turned away for a limit is first sent again. */
async function succeed(url: string, init: RequestInit): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url, { ...init, redirect: "error" }).catch(lost(url));
    if (response.ok) return response;
    const { status, headers } = response;
    const failure = refusal(
      new URL(url).origin,
      status,
      await bodyOf(url, response),
      headers.get("Retry-After"),
    );
    const waitMs = waitAfterShedding(headers, attempt);
    if (waitMs === undefined) throw failure;
    await sleep(waitMs);
  }
}

/** A body that is written already. */
export class JsonText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** One JSON request. */
export async function send(url: string, method: Method, headers: Fields, body?: unknown) {
  const response = await succeed(url, {
    method,
    headers: { ...headers, "Content-Type": "application/json" },
    body: body instanceof JsonText ? body.text : JSON.stringify(body),
  });
  return { body: await bodyOf(url, response), headers: response.headers };
}

export class Client {
  readonly origin: string;
  readonly #renew: (() => Promise<Fields>) | undefined;
  #credentials: Fields;

  /** `credentials` are the headers that say who is calling. `renew` gets new ones, once those have expired. */
  constructor(origin: string, credentials: Fields, renew?: () => Promise<Fields>) {
    this.origin = origin;
    this.#credentials = credentials;
    this.#renew = renew;
  }

  headers(): Fields {
    return { ...this.#credentials, "X-OpenStack-Ironic-API-Version": "latest" };
  }

  async request(method: Method, path: string, body?: unknown, more: Fields = {}): Promise<unknown> {
    const attempt = () => send(this.origin + path, method, { ...this.headers(), ...more }, body);
    return (await this.#signedIn(attempt)).body;
  }

  /** For an answer that is not JSON. */
  open(path: string, signal?: AbortSignal): Promise<Response> {
    return this.#signedIn(() => succeed(this.origin + path, { headers: this.headers(), signal }));
  }

  async read<Output>(schema: v.GenericSchema<unknown, Output>, method: Method, path: string, body?: unknown) {
    return v.parse(schema, await this.request(method, path, body));
  }

  /** Follows `next`, but only on this origin, since the credentials go with it. */
  async *pages<Page extends { next?: string | null | undefined }>(
    schema: v.GenericSchema<unknown, Page>,
    first: string,
  ): AsyncGenerator<Page> {
    for (let path: string | undefined = first; path; ) {
      const page: Page = await this.read(schema, "GET", path);
      yield page;
      const next = page.next ? new URL(page.next) : undefined;
      path = next && next.pathname + next.search;
    }
  }

  #signedIn<Answer>(attempt: () => Promise<Answer>): Promise<Answer> {
    return attempt().catch(async (error: unknown) => {
      if (!(this.#renew && statusOf(error) === 401)) throw error;
      this.#credentials = await this.#renew();
      return attempt();
    });
  }
}

/** For `.catch`: turns a 404 into undefined. */
export function ifMissing(error: unknown): undefined {
  if (error instanceof RequestFailed && error.status === 404) return undefined;
  throw error;
}

/** For `.catch`: what the user may not see is null. */
export function ifForbidden(error: unknown): null {
  if (statusOf(error) === 403) return null;
  throw error;
}

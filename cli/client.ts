/** A small client of Rackwire's APIs, for the commands and for the local start's own setup. */
import * as v from "valibot";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export class RequestFailed extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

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

export function refusal(origin: string, status: number, body: unknown): RequestFailed {
  const told = v.safeParse(errorMessage, body);
  return new RequestFailed(status, told.success ? told.output : `${origin} answered ${status}`);
}

/** One JSON request. Anything but a success is thrown. */
export async function send(url: string, method: Method, headers: Fields, body?: unknown) {
  const { origin } = new URL(url);
  const lost = (error: Error): never => {
    throw new RequestFailed(
      0,
      `cannot reach ${origin} (${error.cause ?? error.message}). Is Rackwire running?`,
    );
  };
  const response = await fetch(url, {
    method,
    headers: { ...headers, "Content-Type": "application/json" },
    body: body === undefined ? undefined : JSON.stringify(body),
    redirect: "error",
  }).catch(lost);
  // A body may be empty or not JSON. One that breaks off is no answer.
  const answer: unknown = await response
    .json()
    .catch((error: Error) => (error instanceof SyntaxError ? undefined : lost(error)));
  if (response.ok) return { body: answer, headers: response.headers };
  throw refusal(origin, response.status, answer);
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

  async request(method: Method, path: string, body?: unknown): Promise<unknown> {
    const attempt = () => send(this.origin + path, method, this.headers(), body);
    const answer = await attempt().catch(async (error: unknown) => {
      if (!(this.#renew && error instanceof RequestFailed && error.status === 401)) throw error;
      this.#credentials = await this.#renew();
      return attempt();
    });
    return answer.body;
  }

  async read<Output>(schema: v.GenericSchema<unknown, Output>, method: Method, path: string, body?: unknown) {
    return v.parse(schema, await this.request(method, path, body));
  }
}

/** For `.catch`: turns a 404 into undefined. */
export function ifMissing(error: unknown): undefined {
  if (error instanceof RequestFailed && error.status === 404) return undefined;
  throw error;
}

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

export class Client {
  readonly origin: string;
  readonly #credentials: Record<string, string>;

  /** `credentials` are the headers that say who is calling. */
  constructor(origin: string, credentials: Record<string, string>) {
    this.origin = origin;
    this.#credentials = credentials;
  }

  async request(method: Method, path: string, body?: unknown): Promise<unknown> {
    const response = await fetch(this.origin + path, {
      method,
      headers: {
        ...this.#credentials,
        "Content-Type": "application/json",
        "X-OpenStack-Ironic-API-Version": "latest",
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      redirect: "error",
    }).catch((error: Error) => {
      throw new RequestFailed(
        0,
        `cannot reach ${this.origin} (${error.cause ?? error.message}). Is Rackwire running?`,
      );
    });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.ok) return answer;
    const told = v.safeParse(errorMessage, answer);
    throw new RequestFailed(
      response.status,
      told.success ? told.output : `${this.origin} answered ${response.status}`,
    );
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

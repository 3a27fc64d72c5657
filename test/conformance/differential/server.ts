/** One request to one server. */

export interface Request {
  method: string;
  /** With its query. */
  path: string;
  /** A number is a microversion, and text goes into the header as it is. Null sends no header. */
  version: number | string | null;
  /** Sent as JSON, unless it is text. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Answer {
  status: number;
  headers: Headers;
  /** The text itself if it is not JSON. */
  body: unknown;
}

const TIMEOUT_MS = 60_000;

export const succeeded = ({ status }: { status: number }): boolean => status < 300;

/** What is at a dotted path of a JSON value. */
export const at = (value: unknown, path: string): unknown =>
  path.split(".").reduce((inner, key) => Object(inner)[key], value);

export function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export class Server {
  readonly url: string;
  readonly #headersFor;

  constructor(url: string, headersFor: (version: Request["version"]) => Record<string, string>) {
    this.url = url;
    this.#headersFor = headersFor;
  }

  async send({ method, path, version, body, headers }: Request): Promise<Answer> {
    const response = await fetch(this.url + path, {
      method,
      // A kept connection may be closed for idleness just as it is used again, which would look like a crash.
      headers: {
        Connection: "close",
        "Content-Type": "application/json",
        ...this.#headersFor(version),
        ...headers,
      },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      // A server that hangs up has crashed on the request.
    }).catch((error) => new Response(String(error.cause ?? error), { status: 500 }));
    return { status: response.status, headers: response.headers, body: parseOrKeep(await response.text()) };
  }
}

/** The system that is imported from. It is only read: nothing here can send more than a GET and a sign-in. */
import { request as http, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";
import { isJsonObject, type JsonObject } from "../../src/json.ts";
import { RequestFailed, refusal, restAfter, statusOf } from "../client.ts";
import { parseExact } from "../exact-json.ts";
import { readOperatorFile } from "../operator-file.ts";

type Fields = Record<string, string>;

export interface Answer {
  body: unknown;
  headers: IncomingHttpHeaders;
}

export interface Access {
  /** The certificates to trust, in PEM, in place of the usual ones. */
  ca?: string | undefined;
  /** The headers that say who is calling. It is asked again after a 401. */
  credentials?: (() => Promise<Fields>) | undefined;
}

const SILENCE_MS = 120_000;
const ATTEMPTS = 3;
const PASSING = [0, 429, 502, 503, 504];

export function sourceUrl(given: string, what: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Error(`${what} must be an http or https URL, with no credentials in it`);
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export const readCa = (path: string | undefined): string | undefined =>
  path &&
  readOperatorFile(path, (content) => {
    const certificates = content.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!certificates) throw new Error("expected a certificate in PEM");
    return certificates.join("\n");
  });

export const basicCredentials = (username: string, password: string) => async (): Promise<Fields> => ({
  Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
});

function parsed(content: string): unknown {
  try {
    return parseExact(content);
  } catch {
    return undefined;
  }
}

/** Redirects are not followed, since credentials would go with them. */
async function exchange(
  url: URL,
  headers: Fields,
  ca: string | undefined,
  signIn?: unknown,
): Promise<Answer> {
  const method = signIn === undefined ? "GET" : "POST";
  const { response, content } = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, ca, timeout: SILENCE_MS, headers: { Accept: "application/json", ...headers } };
    const request = (url.protocol === "https:" ? https : http)(url, options, resolve);
    request.on("error", reject).on("timeout", () => request.destroy(new Error("it stopped answering")));
    request.end(signIn === undefined ? undefined : JSON.stringify(signIn));
  })
    .then(async (response) => ({ response, content: await text(response) }))
    .catch((error: Error) => {
      const hint = /certificate/i.test(error.message) ? " Name its CA with --ca-file." : "";
      throw new RequestFailed(0, `cannot reach the source ${url.origin} (${error.message}).${hint}`);
    });
  const status = response.statusCode ?? 0;
  const body = parsed(content);
  const asked = `${method} ${url.pathname} at the source`;
  if (status >= 300)
    throw new RequestFailed(
      status,
      `${asked}: ${refusal(url.origin, status, body).message}`,
      response.headers["retry-after"],
    );
  if (body === undefined) throw new Error(`${asked}: the answer is not JSON. Check --from.`);
  return { body, headers: response.headers };
}

export const requestToken = (keystone: string, auth: unknown, ca: string | undefined): Promise<Answer> =>
  exchange(new URL(`${keystone}/v3/auth/tokens`), { "Content-Type": "application/json" }, ca, { auth });

/** Ironic's `next`, Neutron's `ports_links` or Keystone's `links.next`. */
function nextLink(page: JsonObject, key: string): unknown {
  const links = page[`${key}_links`];
  if (Array.isArray(links)) return links.find((link) => link?.rel === "next")?.href;
  return page.next ?? (isJsonObject(page.links) ? page.links.next : undefined);
}

export class Source {
  /** Without a version or a final slash. */
  readonly url: string;
  /** Sent with every request, such as a microversion. */
  readonly headers: Fields = {};
  readonly #access: Access;
  #credentials: Promise<Fields> | undefined;

  constructor(url: string, access: Access = {}) {
    this.url = url;
    this.#access = access;
  }

  /** Anything but a success is thrown as `RequestFailed`. A number that JavaScript would change is an opaque string. */
  async answer(path: string): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      this.#credentials ??= this.#access.credentials?.();
      const headers = { ...this.headers, ...(await this.#credentials) };
      try {
        return await exchange(new URL(this.url + path), headers, this.#access.ca);
      } catch (error) {
        const status = statusOf(error) ?? -1;
        if (status === 401 && attempt === 1) this.#credentials = undefined;
        else if (PASSING.includes(status) && attempt < ATTEMPTS) await restAfter(error, attempt * 300);
        else throw error;
      }
    }
  }

  async get(path: string): Promise<JsonObject> {
    const { body } = await this.answer(path);
    if (!isJsonObject(body)) throw new Error(`GET ${path} at the source: expected a JSON object`);
    return body;
  }

  /** The list under `key`, from every page. Of a link only the query is used: behind a proxy its host is often wrong. */
  async *list(first: string, key: string): AsyncGenerator<JsonObject> {
    const seen = new Set<string>();
    for (let path: string | undefined = first; path; ) {
      if (seen.has(path)) throw new Error(`GET ${first} at the source: its pages go round in a circle`);
      seen.add(path);
      const page = await this.get(path);
      const items = page[key];
      if (!Array.isArray(items) || !items.every(isJsonObject))
        throw new Error(`GET ${first} at the source: expected a list "${key}". Check --from.`);
      if (page.truncated === true) throw new Error(`GET ${first} at the source: its list_limit cut the list`);
      yield* items;
      const next = items.length > 0 && nextLink(page, key);
      path = typeof next === "string" ? nextPath(first, next) : undefined;
    }
  }

  async all(first: string, key: string): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    for await (const item of this.list(first, key)) items.push(item);
    return items;
  }
}

/** Ironic's links forget some of the first request's parameters, such as `detail`. */
function nextPath(first: string, link: string): string {
  const base = "http://source";
  const { pathname, searchParams: given } = new URL(first, base);
  const linked = new URL(link, base).searchParams;
  return `${pathname}?${new URLSearchParams([...[...given].filter(([name]) => !linked.has(name)), ...linked])}`;
}

/** The bridge's one way to make an HTTP(S) request: each hop is approved, and goes to the approved address. */
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { Readable } from "node:stream";
import { errorCode } from "./error-text.ts";
import { CommandFailure } from "./handler.ts";
import { HttpFailure } from "./http-failure.ts";
import { withoutBrackets } from "./networks.ts";
import { printableUrl } from "./printable-url.ts";
import { contextTrusting } from "./tls-contexts.ts";

const CONNECT_TIMEOUT_MS = 5_000;
const IDLE_TIMEOUT_MS = 60_000;
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Any other header may be a credential, and stays with the origin that it was meant for. */
const PUBLIC_HEADERS = ["accept", "accept-encoding", "range", "user-agent"];

export interface HttpRequest {
  /** Credentials in it are sent as HTTP Basic. */
  url: URL;
  /** Gives the addresses that may be dialled for a URL, or throws. Asked again at every redirect. */
  permit(url: URL): Promise<string[]>;
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** The system's trust store (the default), no verification, or only this PEM. */
  verify?: boolean | { ca: string };
  /** The setting to name when verification fails. */
  caSetting?: string;
  /** The longest silence, before the answer or within its body. */
  timeoutMs?: number;
  /** The longest that each hop may take in all, body included. No limit by default. */
  totalTimeoutMs?: number;
  /** 5 by default. With 0, a redirect is returned like any other answer. */
  maxRedirects?: number;
  /** Holds a connection for the next request, which must have the same `permit` and `verify`. */
  agent?: http.Agent;
  signal?: AbortSignal;
}

/** Read the body in one of the three ways, or discard it. */
export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  /** Where the answer came from, after redirects. */
  url: URL;
  /** Fails with an HttpFailure if the transfer stalls or is cut short. */
  body: Readable;
  bytes(limit?: number): Promise<Buffer>;
  text(limit?: number): Promise<string>;
  discard(): void;
}

/**
 * Resolves for any status. Rejects with a CommandFailure, or with the signal's reason.
 *
 * @example
 * const response = await httpRequest({ url, permit: (hop) => allow.imageAddresses(hop), signal });
 * await pipeline(response.body, createWriteStream(path));
 */
export async function httpRequest(first: HttpRequest): Promise<HttpResponse> {
  const { maxRedirects = 5 } = first;
  let request = first;
  for (let followed = 0; ; followed++) {
    const response = await send(request);
    const { location } = response.headers;
    if (maxRedirects === 0 || !location || !REDIRECT_STATUSES.includes(response.status)) return response;
    response.discard();
    if (followed === maxRedirects || !URL.canParse(location, request.url.href)) {
      const message = `${printableUrl(first.url)} redirects in a loop or to a malformed URL. Check the address.`;
      throw new CommandFailure("failed", message);
    }
    request = redirected(request, new URL(location, request.url), response.status);
  }
}

function redirected(request: HttpRequest, url: URL, status: number): HttpRequest {
  const next = status === 303 ? { ...request, url, method: "GET", body: undefined } : { ...request, url };
  if (url.origin === request.url.origin) {
    url.username ||= request.url.username;
    url.password ||= request.url.password;
    return next;
  }
  if (next.body !== undefined) {
    const message = `${request.url.origin} redirects to ${url.origin}, where the bridge will not resend a request's body. Use the final address.`;
    throw new CommandFailure("refused", message);
  }
  const kept = Object.entries(next.headers ?? {}).filter(([name]) =>
    PUBLIC_HEADERS.includes(name.toLowerCase()),
  );
  return { ...next, headers: Object.fromEntries(kept) };
}

async function send(request: HttpRequest): Promise<HttpResponse> {
  const { url, signal } = request;
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new CommandFailure("refused", `${printableUrl(url)} is not an http or https URL. Check it.`);
  }
  const addresses = await request.permit(url);
  signal?.throwIfAborted();
  const explain = (error: unknown) => {
    if (signal?.aborted) return signal.reason;
    return new HttpFailure(url.origin, errorCode(error), request.caSetting);
  };
  try {
    return responseOf(await exchange(request, addresses), url, explain);
  } catch (error) {
    throw explain(error);
  }
}

function exchange(request: HttpRequest, addresses: string[]): Promise<IncomingMessage> {
  const { url, body, verify = true, timeoutMs = IDLE_TIMEOUT_MS } = request;
  const isSecure = url.protocol === "https:";
  return new Promise((resolve, reject) => {
    let incoming: IncomingMessage | undefined;
    const outgoing = (isSecure ? https : http).request({
      host: withoutBrackets(url.hostname),
      port: url.port,
      path: url.pathname + url.search,
      auth: url.username ? percentDecode(`${url.username}:${url.password}`) : undefined,
      method: request.method,
      headers: { "User-Agent": "rackwire-bridge", ...request.headers },
      lookup: pinnedTo(addresses),
      // A socket from a shared pool would skip the pinned address.
      agent: request.agent ?? false,
      rejectUnauthorized: verify !== false,
      ...(isSecure && { secureContext: contextTrusting(typeof verify === "object" ? verify.ca : undefined) }),
      signal: request.signal,
      timeout: Math.min(CONNECT_TIMEOUT_MS, timeoutMs),
    });
    const timeOut = () =>
      (incoming ?? outgoing).destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" }));
    // Takes over from the connect timeout once the socket is connected.
    outgoing.setTimeout(timeoutMs, timeOut);
    const total = request.totalTimeoutMs && setTimeout(timeOut, request.totalTimeoutMs);
    outgoing.on("close", () => clearTimeout(total));
    outgoing.on("error", reject).on("response", (response) => {
      incoming = response;
      resolve(response);
    });
    outgoing.end(body);
  });
}

function pinnedTo(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, options, callback) =>
    setImmediate(() => callback(null, options.all ? all : (addresses[0] ?? ""), all[0]?.family));
}

function responseOf(incoming: IncomingMessage, url: URL, explain: (error: unknown) => unknown): HttpResponse {
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* incoming;
    } catch (error) {
      throw explain(error);
    }
  }
  const body = Readable.from(chunks(), { objectMode: false });
  const destroy = body._destroy.bind(body);
  // A generator that is waiting for data cannot be told to return, so its source is closed under it.
  body._destroy = (error, callback) => {
    incoming.destroy();
    destroy(error, callback);
  };
  async function bytes(limit = MAX_BUFFERED_BYTES): Promise<Buffer> {
    const parts: Buffer[] = [];
    let size = 0;
    for await (const part of chunks()) {
      size += part.length;
      if (size > limit) {
        throw new CommandFailure("failed", `${printableUrl(url)} sent over ${limit} bytes. Check the URL.`);
      }
      parts.push(part);
    }
    return Buffer.concat(parts);
  }
  return {
    status: incoming.statusCode ?? 0,
    headers: incoming.headers,
    url,
    body,
    bytes,
    text: async (limit) => new TextDecoder().decode(await bytes(limit)),
    discard: () => void incoming.destroy(),
  };
}

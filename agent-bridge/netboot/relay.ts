/** Passes the ramdisk's calls, and no others, to the control plane under the bridge's token. */

import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { MAX_INSPECTION_BYTES } from "../../src/bridges/protocol/inspection.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";

const INSPECTION_PATH = "/v1/continue_inspection";
const RAMDISK_CALLS = [
  /^POST \/v1\/continue_inspection$/,
  /^GET \/(v1\/?)?$/,
  /^GET \/v1\/lookup\/?$/,
  /^POST \/v1\/heartbeat\/[\w-]{1,255}$/,
];
/** A heartbeat is about 1 kB. */
const MAX_REQUEST_BYTES = 64 * 1024;
const MAX_ANSWER_BYTES = 4 * 2 ** 20;
/** While the control plane is slow, calls and their bodies wait here. */
const MOST_CALLS = 2000;
const MOST_HELD_BYTES = 256 * 2 ** 20;
const REQUEST_HEADERS = /^(accept|content-type|x-openstack-ironic-api-version|openstack-api-version)$/;
const ANSWER_HEADERS =
  /^(content-type|retry-after|x-openstack-ironic-api-[a-z-]+|(x-)?openstack-request-id)$/;

export const isRamdiskCall = (method: string | undefined, path: string) =>
  RAMDISK_CALLS.some((call) => call.test(`${method} ${path}`));

function only(names: RegExp, headers: IncomingHttpHeaders): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => names.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}

/** In Ironic's form, which the agent prints on the machine's console. */
function fault(response: ServerResponse, status: number, faultstring: string): void {
  const error = { faultcode: status < 500 ? "Client" : "Server", faultstring, debuginfo: null };
  if (status === 503) response.setHeader("retry-after", "2");
  response.writeHead(status, { "content-type": "application/json", connection: "close" });
  response.end(JSON.stringify({ error_message: JSON.stringify(error) }));
}

async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of request.iterator({ destroyOnReturn: false })) {
    size += part.length;
    if (size > maxBytes) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

interface Answer {
  headers: Record<string, string>;
  content: Uint8Array;
}

interface Parts {
  uplink: Pick<Uplink, "relay">;
  log: Log;
}

/**
 * An agent that gets no list of versions guesses an old one, serves without TLS, and is then refused for good.
 * So while the control plane does not answer, it gets the last list.
 */
interface Known {
  versions?: Answer;
}

function send(response: ServerResponse, status: number, { headers, content }: Answer): void {
  response.writeHead(status, { ...headers, "content-length": content.length });
  response.end(content);
}

const maxBytesOf = ({ pathname }: URL) =>
  pathname === INSPECTION_PATH ? MAX_INSPECTION_BYTES : MAX_REQUEST_BYTES;

export function createRelay(parts: Parts) {
  const held = { calls: 0, bytes: 0 };
  const known: Known = {};
  return async (url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (held.calls >= MOST_CALLS || held.bytes >= MOST_HELD_BYTES)
      return fault(response, 503, "The bridge is relaying too many calls. Try again.");
    const bytes = Math.min(Number(request.headers["content-length"] ?? Infinity), maxBytesOf(url));
    held.calls++;
    held.bytes += bytes;
    await relay(parts, known, url, request, response).finally(() => {
      held.calls--;
      held.bytes -= bytes;
    });
  };
}

async function relay(
  { uplink, log }: Parts,
  known: Known,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const maxBytes = maxBytesOf(url);
  const body = await readBody(request, maxBytes);
  if (!body) return fault(response, 413, `A ramdisk's request may have at most ${maxBytes} bytes.`);
  const peer = request.socket.remoteAddress ?? "";
  const asksVersions = url.pathname === "/";
  const hungUp = new AbortController();
  response.on("close", () => hungUp.abort());
  try {
    const answer = await uplink.relay({
      path: url.pathname + url.search,
      peer,
      signal: hungUp.signal,
      method: request.method,
      headers: only(REQUEST_HEADERS, request.headers),
      body: request.method === "POST" ? body : undefined,
    });
    const content = await answer.bytes(MAX_ANSWER_BYTES);
    // The agent would follow a redirect, and so leave the bridge.
    const isRedirect = answer.status >= 300 && answer.status < 400;
    if (isRedirect || (answer.status >= 500 && !answer.headers["retry-after"])) {
      throw new CommandFailure("unreachable", `The control plane answered HTTP ${answer.status}.`);
    }
    if (answer.status >= 400)
      log.warn("the control plane refused a ramdisk's call", {
        peer,
        path: url.pathname,
        status: answer.status,
      });
    const given = { headers: only(ANSWER_HEADERS, answer.headers), content };
    if (asksVersions && answer.status === 200) known.versions = given;
    const isBusy = answer.status === 429 || answer.status === 503;
    if (asksVersions && isBusy && known.versions) send(response, 200, known.versions);
    else send(response, answer.status, given);
  } catch (error) {
    if (!(error instanceof CommandFailure)) throw error;
    log.warn("cannot relay a ramdisk's call", { peer, path: url.pathname, because: error.message });
    if (asksVersions && known.versions) return send(response, 200, known.versions);
    fault(response, 503, "The bridge cannot reach its control plane. Check the bridge's log.");
  }
}

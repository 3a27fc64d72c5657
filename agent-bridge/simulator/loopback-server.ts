/** The small HTTP(S) server under every simulated device. It only ever listens on loopback. */
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { listenOn } from "../listening.ts";
import type { Certificate } from "./certificate.ts";

export interface Call {
  method: string;
  /** Without a trailing slash. */
  path: string;
  query: URLSearchParams;
  headers: http.IncomingHttpHeaders;
  /** Undefined if the body is not JSON. */
  json: unknown;
  /** Whether its connection has carried an earlier request. */
  reused: boolean;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A Buffer is sent as it is, and anything else as JSON. */
  body?: object;
}

/** In place of an answer, the connection is cut. */
export const HANG_UP: Reply = { status: 0 };

export interface LoopbackServer {
  url: string;
  port: number;
  stop(): Promise<void>;
}

/** Listens on `port` if that is free, and on any other port if not. */
export async function serveOnLoopback(
  { port = 0, tls }: { port?: number; tls?: Certificate },
  answer: (call: Call) => Promise<Reply>,
): Promise<LoopbackServer> {
  const used = new WeakSet<object>();
  const listener: http.RequestListener = (request, response) =>
    void readCall(request, used)
      .then(answer)
      .catch((error: unknown): Reply => ({ status: 500, body: { error: { message: String(error) } } }))
      .then((reply) => (reply === HANG_UP ? request.socket.destroy() : send(response, reply)));
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  const listen = (on: number) => listenOn(server, "127.0.0.1", on);
  const bound = await listen(port).catch(() => listen(0));
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${bound}`,
    port: bound,
    async stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function readCall(request: http.IncomingMessage, used: WeakSet<object>): Promise<Call> {
  const reused = used.has(request.socket);
  used.add(request.socket);
  const url = new URL(request.url ?? "/", "http://127.0.0.1");
  return {
    method: request.method ?? "GET",
    path: url.pathname.replace(/\/$/, ""),
    query: url.searchParams,
    headers: request.headers,
    reused,
    json: await text(request)
      .then(JSON.parse)
      .catch(() => undefined),
  };
}

function send(response: http.ServerResponse, { status, headers, body }: Reply): void {
  if (body === undefined) {
    response.writeHead(status, headers).end();
    return;
  }
  const [type, bytes] = Buffer.isBuffer(body)
    ? ["application/octet-stream", body]
    : ["application/json", Buffer.from(JSON.stringify(body))];
  response.writeHead(status, { "Content-Type": type, "Content-Length": bytes.length, ...headers }).end(bytes);
}

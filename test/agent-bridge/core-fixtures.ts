/** Scratch directories and loopback servers that last for one test. */
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { AllowList } from "../../agent-bridge/allow-list.ts";
import { createLog } from "../../agent-bridge/log.ts";

export const NODE = "11111111-1111-4111-8111-111111111111";
export const OTHER_NODE = "22222222-2222-4222-8222-222222222222";

export function scratchDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "rackwire-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function recordedLog() {
  const lines = [];
  return { ...createLog((line) => lines.push(line)), text: () => lines.join("\n") };
}

export function allowing(rules, resolver = undefined) {
  const nothing = { bmc_networks: [], machine_networks: [], image_sources: [], ca_directories: [] };
  return new AllowList({ ...nothing, ...rules }, resolver);
}

/** `answer` returns `{ status, headers, json, body }`, or nothing if it handles the response itself. */
export async function serve(answer, tls = undefined) {
  const requests = [];
  const listener = async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const request = { method, path, headers, body: await text(incoming).catch(() => "") };
    requests.push(request);
    const reply = await answer(request, response);
    if (reply)
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.body ?? JSON.stringify(reply.json));
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { server, port, url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, requests, close };
}

export function gate() {
  let open = (_value?: unknown) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const aborted = (signal) => once(signal, "abort").then(() => signal.throwIfAborted());

export const eventually = { timeout: 20_000, interval: 10 };

/** Provisioning on loopback, with a scripted control plane and image server that end with the test. */
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "smol-toml";
import { expect, onTestFinished } from "vitest";
import { AllowList } from "../../agent-bridge/allow-list.ts";
import { parseConfig } from "../../agent-bridge/config.ts";
import { createLog } from "../../agent-bridge/log.ts";
import { startProvisioning } from "../../agent-bridge/provisioning.ts";
import { Uplink } from "../../agent-bridge/uplink.ts";

export const NODE = randomUUID();
export const MAC = "52:54:00:00:00:01";

export const digest = (data, algorithm = "sha256") => createHash(algorithm).update(data).digest("hex");
export const sha256Of = (data) => ({ algorithm: "sha256", value: digest(data) });

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "rackwire-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function newRun(more = {}) {
  const checkpoints = [];
  const checkpoint = async (progress) => void checkpoints.push(progress);
  return {
    node: NODE,
    signal: new AbortController().signal,
    resumed: undefined,
    checkpoint,
    checkpoints,
    ...more,
  };
}

/** A route is content, served with an ETag, or a function of the response and the call. */
export async function serve(routes = {}) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, search } = new URL(request.url, "http://localhost");
    const call = {
      method: request.method,
      path,
      search,
      headers: request.headers,
      body: await text(request),
    };
    calls.push(call);
    const route = routes[path];
    if (typeof route === "function") return route(response, call);
    if (route === undefined) return response.writeHead(404).end();
    const etag = `"${digest(route)}"`;
    if (request.headers["if-none-match"] === etag) return response.writeHead(304).end();
    response.setHeader("etag", etag).end(route);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, routes, calls, stop };
}

export async function startSite({ netboot = {}, allow: rules = {} } = {}) {
  const [state, files] = [temporaryDirectory(), temporaryDirectory()];
  const plane = await serve();
  const origin = await serve({ "/os/kernel": "the kernel", "/os/ramdisk": "the ramdisk" });
  const agentFiles = { kernel: `${origin.url}/os/kernel`, ramdisk: `${origin.url}/os/ramdisk` };
  const settings = {
    url: plane.url,
    token: "bridge-token",
    state_dir: state,
    allow: {
      machine_networks: ["127.0.0.1"],
      image_sources: [`${origin.url}/os/`, `file://${files}/`],
      ...rules,
    },
    netboot: { listen: "127.0.0.1:0", ...agentFiles, ...netboot },
  };
  const config = parseConfig(stringify(settings), state);
  const lines = [];
  const log = createLog((line) => lines.push(line));
  const [reports, inserted] = [[], []];
  const reporter = { post: (report) => reports.push(report) };
  const drives = { "media.insert": async ({ url }) => inserted.push(url), "media.eject": async () => {} };
  const parts = { config, allow: new AllowList(config.allow), uplink: new Uplink(config), reporter, log };
  let provisioning = await startProvisioning(parts);
  config.netboot.listen = new URL(provisioning.url).host;
  onTestFinished(() => provisioning.stop());
  return {
    ...{ state, files, plane, origin, lines, reports, inserted, parts, url: provisioning.url },
    command: (name, args, run = newRun()) =>
      ({ ...provisioning.handlers, ...provisioning.mediaHandlers(drives) })[name](args, run),
    get: (path, init = {}) =>
      fetch(provisioning.url + path.replace(provisioning.url, ""), {
        ...init,
        headers: { connection: "close", ...init.headers },
      }),
    async restart() {
      await provisioning.stop();
      provisioning = await startProvisioning(parts);
    },
  };
}

export const failure = (kind, pattern) => ({ kind, message: expect.stringMatching(pattern) });

/** The HTTP server that machines talk to: boot scripts, cached files, media, and the ramdisk's calls. */
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import type { AllowList } from "../allow-list.ts";
import { errorCode } from "../error-text.ts";
import { partOf } from "../images/parts.ts";
import type { FileStore } from "../images/store.ts";
import { closeServer, listenOn, splitListen } from "../listening.ts";
import type { Log } from "../log.ts";
import { type MediaShelf, stagesRead } from "../media/shelf.ts";
import { withBrackets } from "../networks.ts";
import type { Uplink } from "../uplink.ts";
import type { BootTargets } from "./boot-targets.ts";
import type { NetbootConfig } from "./config.ts";
import type { Discovery } from "./discovery.ts";
import { normalizeMac } from "./mac.ts";
import { guardedScript, openScript } from "./machine-scripts.ts";
import type { BootPeers, Claim } from "./peers.ts";
import { createRelay, isRamdiskCall } from "./relay.ts";
import { diskScript, entryScript } from "./scripts.ts";
import { sendFile } from "./send-file.ts";
import type { BootStages } from "./stages.ts";

const NOT_FOUND = "Not found.\n";
const HELD = "Rackwire only observes, and boots no machine until `rackwire resume`.\n";
const ENTRY_PATH = "/boot.ipxe";
/** Frees what a machine held when it was powered off in mid-download. */
const IDLE_TIMEOUT_MS = 5 * 60_000;

interface Parts {
  config: NetbootConfig;
  allow: AllowList;
  store: FileStore;
  shelf: MediaShelf;
  targets: BootTargets;
  stages: BootStages;
  peers: BootPeers;
  uplink: Pick<Uplink, "relay">;
  log: Log;
  discovery?: Discovery;
  /** While this is so, no machine gets a script. */
  isHeld?(): boolean;
}

export interface BootServer {
  /** As machines see it. */
  url: string;
  scriptUrl: string;
  fileUrl(name: string): string;
  stop(): Promise<void>;
}

function sendText(response: ServerResponse, status: number, text: string): void {
  const headers = { "content-type": "text/plain", "content-length": Buffer.byteLength(text) };
  response.writeHead(status, { ...headers, "cache-control": "no-store" }).end(text);
}

export async function startBootServer(parts: Parts): Promise<BootServer> {
  const { config, allow, store, shelf, targets, stages, peers, log } = parts;
  const { host, port } = splitListen(config.listen);
  const server = createServer().setTimeout(IDLE_TIMEOUT_MS);
  const bound = await listenOn(server, host, port).catch((error) => {
    throw new Error(
      `The boot server cannot listen on ${config.listen} (${errorCode(error)}). Check that netboot.listen is an address of this host, and that nothing else uses the port.`,
    );
  });
  const url = new URL(config.url ?? `http://${withBrackets(host)}:${bound}`).origin;
  const fileUrl = (name: string) => `${url}/files/${name}`;
  const relay = createRelay(parts);

  function ownClaim(mac: string | undefined): Claim | null {
    const toldAt = mac === undefined ? undefined : targets.toldAt(mac);
    return mac && toldAt !== undefined
      ? { ageMs: Date.now() - toldAt, script: openScript(url, mac, targets.find(mac)) }
      : null;
  }

  async function machineScript(mac: string): Promise<string> {
    const script = (await peers.newestScript(mac, ownClaim(mac))) ?? diskScript();
    log.info("a machine asked what to boot", {
      mac,
      boots: script === diskScript() ? "disk" : script.includes("ipa-api-url=") ? "agent" : "instance",
    });
    stages.ofMachine(mac, "script");
    return script;
  }

  async function sendVolumes(mac: string, peer: string, response: ServerResponse): Promise<void> {
    const script = await guardedScript(targets.find(mac), peer);
    if (script) return sendText(response, 200, script);
    log.warn("refused a machine's volumes to a peer that is not known to be that machine", { mac, peer });
    sendText(
      response,
      403,
      `${peer} is not known to be that machine. Give its node a volume connector of type ip.\n`,
    );
  }

  async function sendCached(name: string, asked: URL, request: IncomingMessage, response: ServerResponse) {
    const file = store.named(name);
    if (!file) return sendText(response, 404, NOT_FOUND);
    const sent = await sendFile([partOf(file)], request, response);
    const mac = normalizeMac(asked.searchParams.get("for") ?? "");
    const target = mac === undefined ? undefined : targets.find(mac);
    if (sent?.end !== file.bytes - 1 || !target || !("kernel" in target)) return;
    for (const stage of ["kernel", "ramdisk"] as const)
      if (target[stage].name === name) stages.ofMachine(mac, stage);
  }

  async function sendMedium(name: string, request: IncomingMessage, response: ServerResponse) {
    const medium = shelf.named(name.replace(/\.(iso|img)$/, ""));
    if (!medium) return sendText(response, 404, NOT_FOUND);
    const sent = await sendFile(medium.parts, request, response);
    if (sent && medium.agent && medium.drive !== "disk")
      for (const stage of stagesRead(medium, sent)) stages.ofNode(medium.node, stage);
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const peer = request.socket.remoteAddress ?? "";
    const asked = new URL(request.url?.startsWith("/") ? url + request.url : `${url}/unknown`);
    if (!allow.isMachine(peer) && !(/^\/(files|media)\//.test(asked.pathname) && allow.isBmc(peer))) {
      log.warn("refused a peer outside allow.machine_networks", { peer });
      return sendText(response, 403, `${peer} is outside allow.machine_networks in the bridge's config.\n`);
    }
    if (isRamdiskCall(request.method, asked.pathname)) return relay(asked, request, response);
    if (request.method === "GET" || request.method === "HEAD") {
      if (parts.isHeld?.() && /^\/(boot|discover|volumes)\b/.test(asked.pathname))
        return sendText(response, 503, HELD);
      if (asked.pathname === ENTRY_PATH)
        return sendText(response, 200, entryScript(url, parts.discovery?.isOn));
      const [, folder, name = ""] = /^\/(\w+)\/([^/]+)$/.exec(asked.pathname) ?? [];
      if (folder === "discover" && parts.discovery)
        return sendText(response, 200, await parts.discovery.scriptFor(name.split("_"), url));
      // iPXE asks for every NIC, so one that is not Ethernet gets a script too.
      if (folder === "boot") {
        const mac = normalizeMac(percentDecode(name));
        return sendText(response, 200, mac ? await machineScript(mac) : diskScript());
      }
      if (folder === "claims") return sendText(response, 200, JSON.stringify(ownClaim(normalizeMac(name))));
      if (folder === "volumes") return sendVolumes(normalizeMac(name) ?? "", peer, response);
      if (folder === "files") return sendCached(name, asked, request, response);
      if (folder === "media") return sendMedium(name, request, response);
    }
    sendText(response, 404, NOT_FOUND);
  }

  server.on("request", (request, response) =>
    answer(request, response).catch((error) => {
      if (response.destroyed) return;
      // The code alone: a file system error's message has a cached file's secret name in it.
      log.error("the boot server could not answer", { code: errorCode(error) });
      if (response.headersSent) response.destroy();
      else sendText(response, 500, "The bridge failed. Check its log.\n");
    }),
  );
  return {
    url,
    scriptUrl: url + ENTRY_PATH,
    fileUrl,
    stop: () => closeServer(server),
  };
}

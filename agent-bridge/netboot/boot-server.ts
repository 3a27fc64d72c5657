/** The HTTP server that machines talk to: boot scripts, cached files, and the ramdisk's calls. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import type { AllowList } from "../allow-list.ts";
import { errorCode } from "../http-failure.ts";
import type { FileStore } from "../images/store.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import type { BootTargets } from "./boot-targets.ts";
import { type NetbootConfig, splitListen } from "./config.ts";
import type { Discovery } from "./discovery.ts";
import { normalizeMac } from "./mac.ts";
import type { BootPeers, Claim } from "./peers.ts";
import { isRamdiskCall, relay } from "./relay.ts";
import { agentScript, diskScript, entryScript } from "./scripts.ts";
import { sendFile } from "./send-file.ts";

const ENTRY_PATH = "/boot.ipxe";
/** Frees what a machine held when it was powered off in mid-download. */
const IDLE_TIMEOUT_MS = 5 * 60_000;

interface Parts {
  config: NetbootConfig;
  allow: AllowList;
  store: FileStore;
  targets: BootTargets;
  peers: BootPeers;
  uplink: Pick<Uplink, "relay">;
  log: Log;
  discovery?: Discovery;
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
  const { config, allow, store, targets, peers, log } = parts;
  const { host, port } = splitListen(config.listen);
  const server = createServer().setTimeout(IDLE_TIMEOUT_MS);
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new Error(
      `The boot server cannot listen on ${config.listen} (${errorCode(error)}). Check that netboot.listen is an address of this host, and that nothing else uses the port.`,
    );
  });
  // A listening TCP server's address is always of this type.
  const bound = (server.address() as AddressInfo).port;
  const url = new URL(config.url ?? `http://${isIPv6(host) ? `[${host}]` : host}:${bound}`).origin;
  const fileUrl = (name: string) => `${url}/files/${name}`;

  function ownScript(mac: string): string {
    const target = targets.find(mac);
    if (!target) return diskScript();
    const [kernelUrl, ramdiskUrl] = [fileUrl(target.kernel.name), fileUrl(target.ramdisk.name)];
    return agentScript({ apiUrl: url, kernelUrl, ramdiskUrl, kernelArguments: target.kernelArguments });
  }

  function ownClaim(mac: string | undefined): Claim | null {
    const toldAt = mac === undefined ? undefined : targets.toldAt(mac);
    return mac && toldAt !== undefined ? { ageMs: Date.now() - toldAt, script: ownScript(mac) } : null;
  }

  async function machineScript(mac: string): Promise<string> {
    const script = (await peers.newestScript(mac, ownClaim(mac))) ?? diskScript();
    log.info("a machine asked what to boot", { mac, boots: script === diskScript() ? "disk" : "agent" });
    return script;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const peer = request.socket.remoteAddress ?? "";
    const asked = new URL(request.url?.startsWith("/") ? url + request.url : `${url}/unknown`);
    if (!allow.isMachine(peer) && !(asked.pathname.startsWith("/files/") && allow.isBmc(peer))) {
      log.warn("refused a peer outside allow.machine_networks", { peer });
      return sendText(response, 403, `${peer} is outside allow.machine_networks in the bridge's config.\n`);
    }
    if (isRamdiskCall(request.method, asked.pathname)) return relay(parts, asked, request, response);
    if (request.method === "GET" || request.method === "HEAD") {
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
      const file = folder === "files" ? store.named(name) : undefined;
      if (file) return sendFile(file, request, response);
    }
    sendText(response, 404, "Not found.\n");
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
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Puts together all that deploys a machine: the image cache, the boot server, media, DHCP and the agent's client. */
import { join } from "node:path";
import type { AllowList } from "./allow-list.ts";
import type { Relay } from "./bmc/images.ts";
import type { BridgeConfig } from "./config.ts";
import type { Handlers } from "./handler.ts";
import { ImageCache } from "./images/cache.ts";
import { FileStore } from "./images/store.ts";
import type { Log } from "./log.ts";
import { type Drives, type MediaCommandName, mediaHandlers } from "./media/handlers.ts";
import { MediaShelf } from "./media/shelf.ts";
import { startBootServer } from "./netboot/boot-server.ts";
import { BootTargets } from "./netboot/boot-targets.ts";
import { startDhcp } from "./netboot/dhcp.ts";
import { Discovery } from "./netboot/discovery.ts";
import { type NetbootCommandName, netbootHandlers } from "./netboot/handlers.ts";
import { BootPeers } from "./netboot/peers.ts";
import { BootStages } from "./netboot/stages.ts";
import { type AgentCommandName, agentHandlers } from "./ramdisk/handlers.ts";
import type { Reporter } from "./reporter.ts";
import type { Uplink } from "./uplink.ts";

interface Parts {
  config: BridgeConfig;
  allow: AllowList;
  uplink: Uplink;
  reporter: Pick<Reporter, "post">;
  log: Log;
}

export interface Provisioning {
  handlers: Handlers<"image.cache" | NetbootCommandName | AgentCommandName>;
  /** These use the BMC's own commands. */
  mediaHandlers(drives: Drives): Handlers<MediaCommandName>;
  /** The boot server, as machines see it. */
  url: string;
  peers: BootPeers;
  discovery: Discovery;
  /** Whether the control plane only observes. */
  hold(observing: boolean): Promise<void>;
  relay: Relay;
  cache: Pick<ImageCache, "figures">;
  stop(): Promise<void>;
}

export async function startProvisioning(parts: Parts): Promise<Provisioning> {
  const { allow, uplink, log } = parts;
  const { netboot: config, state_dir: state } = parts.config;
  if (!config) throw new Error("Provisioning needs a [netboot] table in the bridge's config.");

  const store = await FileStore.open(join(state, "images"), config.cache_size_gib * 2 ** 30, log);
  const cache = new ImageCache(store, allow, log, config.plain_http_registries);
  const shelf = await MediaShelf.open(join(state, "media"), store, log);
  const targets = await BootTargets.open(join(state, "boot-targets.json"), store, log);
  const stages = new BootStages(targets, (report) => parts.reporter.post(report));
  const inserting = new Map<string, string>();
  const peers = new BootPeers(allow, log);
  const discovery: Discovery = new Discovery({
    config,
    cache,
    uplink,
    refreshDhcp: () => dhcp?.refresh(),
    log,
  });
  let held = false;
  const isHeld = () => held;
  const server = await startBootServer({
    isHeld,
    discovery,
    config,
    allow,
    store,
    shelf,
    targets,
    stages,
    peers,
    uplink,
    log,
  });
  const dhcp = await startDhcp({
    config,
    directory: join(state, "dnsmasq"),
    scriptUrl: server.scriptUrl,
    bootingMacs: () => [...targets.macs(), ...discovery.macs()],
    isHeld,
    onLine: (line) => void stages.readDnsmasq(line),
    uplink,
    log,
  }).catch(async (error) => {
    await server.stop();
    throw error;
  });
  log.info("serving network boot", { url: server.url });

  return {
    handlers: {
      async "image.cache"({ image }, run) {
        const { file, format, digest, release } = await cache.diskImage(image, run.signal);
        release();
        const listed = image.checksum && "url" in image.checksum;
        return { format, bytes: file.bytes, checksum: listed ? digest : undefined };
      },
      ...netbootHandlers({ config, allow, cache, targets, stages, dhcp, scriptUrl: server.scriptUrl }),
      ...agentHandlers({ allow, cache, store, fileUrl: server.fileUrl, uplink, log }),
    },
    mediaHandlers: (drives) =>
      mediaHandlers({ config, allow, cache, shelf, stages, inserting, uplink, url: server.url }, drives),
    url: server.url,
    peers,
    discovery,
    async hold(observing) {
      if (observing === held) return;
      held = observing;
      log.info(
        held ? "no DHCP or boot scripts until `rackwire resume`" : "serving DHCP and boot scripts again",
      );
      await dhcp?.refresh();
    },
    cache,
    async relay(url, signal) {
      const path = inserting.get(url);
      if (path) return { url, path, release() {} };
      const { file, release } = await cache.bootFile(url, "The image", signal);
      return { url: server.fileUrl(file.name), path: file.path, release };
    },
    async stop() {
      await Promise.all([dhcp?.stop(), server.stop()]);
    },
  };
}

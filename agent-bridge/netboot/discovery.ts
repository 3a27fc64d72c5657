/** Boots the agent on machines that nobody has enrolled, while the control plane wants them discovered. */
import { DISCOVERY_PATH, discoveryBoot, MAX_INTERFACES } from "../../src/bridges/protocol/inspection.ts";
import { kernelArgumentsProblem } from "../../src/bridges/protocol/kernel-arguments.ts";
import { CommandFailure } from "../handler.ts";
import type { ImageCache } from "../images/cache.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import type { NetbootConfig } from "./config.ts";
import { normalizeMac } from "./mac.ts";
import { agentScript, diskScript } from "./scripts.ts";

/** In dnsmasq's hosts file. */
const ANY_MAC = "*:*:*:*:*:*";
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;
/** More than a hall boots at once. Made-up machines must not flood the control plane. */
const MAX_ASKING = 256;

interface Parts {
  config: NetbootConfig;
  cache: Pick<ImageCache, "bootFile">;
  uplink: Pick<Uplink, "exchange">;
  /** Called when `macs` has changed. */
  refreshDhcp(): Promise<void> | undefined;
  log: Log;
}

export class Discovery {
  /** Not remembered: nothing can be discovered without the control plane. */
  isOn = false;
  readonly #parts: Parts;
  #asking = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async turn(on: boolean): Promise<void> {
    if (on === this.isOn) return;
    this.isOn = on;
    this.#parts.log.info(`the discovery of unknown machines is ${on ? "on" : "off"}`);
    await this.#parts.refreshDhcp();
  }

  /** Those that DHCP answers for its sake. */
  macs(): string[] {
    return this.isOn ? [ANY_MAC] : [];
  }

  /** `addresses` are all of one machine's. In any doubt it boots its disk, which may be somebody's instance. */
  async scriptFor(addresses: string[], serverUrl: string): Promise<string> {
    const macs = [...new Set(addresses.flatMap((address) => normalizeMac(address) ?? []))];
    if (!this.isOn || macs.length === 0 || macs.length > MAX_INTERFACES || this.#asking >= MAX_ASKING)
      return diskScript();
    this.#asking++;
    try {
      return await this.#ask(macs, serverUrl);
    } catch (error) {
      if (!(error instanceof CommandFailure)) throw error;
      this.#parts.log.warn("cannot discover a machine", { mac: macs[0], because: error.message });
      return diskScript();
    } finally {
      this.#asking--;
    }
  }

  async #ask(macs: string[], apiUrl: string): Promise<string> {
    const { config, uplink, log } = this.#parts;
    const told = await uplink.exchange(DISCOVERY_PATH, { macs }, discoveryBoot);
    if (!told) return diskScript();
    const { kernel = config.kernel, ramdisk = config.ramdisk } = told;
    const kernelArguments = told.kernelArguments.split("%default%").join(config.kernel_arguments);
    const problem = kernelArgumentsProblem(kernelArguments);
    if (problem) throw new CommandFailure("refused", `The kernel arguments ${problem}.`);
    if (!kernel || !ramdisk)
      throw new CommandFailure("refused", "Set netboot.kernel and netboot.ramdisk in the bridge's config.");
    log.info("booting the agent on an unknown machine", { mac: macs[0] });
    return agentScript({
      apiUrl,
      kernelUrl: `${apiUrl}/files/${await this.#cached(kernel, "The kernel")}`,
      ramdiskUrl: `${apiUrl}/files/${await this.#cached(ramdisk, "The ramdisk")}`,
      kernelArguments,
    });
  }

  /** The file is then the last that the cache would drop, and the machine fetches it at once. */
  async #cached(url: string, subject: string): Promise<string> {
    const lease = await this.#parts.cache.bootFile(url, subject, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS));
    lease.release();
    return lease.file.name;
  }
}

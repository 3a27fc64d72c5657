/** The files of one command, which stay in the cache until it has put them to use. */
import type { IsoSystem, LinuxSystem, Pull } from "../../src/bridges/protocol/commands.ts";
import { kernelArgumentsProblem } from "../../src/bridges/protocol/kernel-arguments.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure } from "../handler.ts";
import type { ImageCache, Lease } from "../images/cache.ts";
import { parseSourceUrl } from "../images/source.ts";
import type { StoredFile } from "../images/store.ts";
import type { NetbootConfig } from "./config.ts";

export interface Sources {
  config: NetbootConfig;
  allow: AllowList;
  cache: ImageCache;
}

export class BootFiles {
  readonly #sources: Sources;
  readonly #signal: AbortSignal;
  readonly #leases: Lease[] = [];

  private constructor(sources: Sources, signal: AbortSignal) {
    this.#sources = sources;
    this.#signal = signal;
  }

  static async use<Result>(
    sources: Sources,
    signal: AbortSignal,
    work: (files: BootFiles) => Promise<Result>,
  ) {
    const files = new BootFiles(sources, signal);
    try {
      return await work(files);
    } finally {
      for (const lease of files.#leases) lease.release();
    }
  }

  async cached(url: string, subject: string, pull: Pull): Promise<StoredFile> {
    const lease = await this.#sources.cache.bootFile(url, subject, this.#signal, pull);
    this.#leases.push(lease);
    return lease.file;
  }

  kernelArguments(given = "%default%"): string {
    const whole = given.split("%default%").join(this.#sources.config.kernel_arguments);
    const problem = kernelArgumentsProblem(whole);
    if (!problem) return whole;
    throw new CommandFailure("refused", `The kernel arguments ${problem}. Check kernel_append_params.`);
  }

  async linux(system: Omit<LinuxSystem, "type">) {
    const { config } = this.#sources;
    const { kernel = config.kernel, ramdisk = config.ramdisk, pull } = system;
    const kernelArguments = this.kernelArguments(system.kernelArguments);
    if (!kernel || !ramdisk) {
      throw new CommandFailure(
        "refused",
        "There is no agent to boot. Set deploy_kernel and deploy_ramdisk in the node's driver_info, " +
          "or netboot.kernel and netboot.ramdisk in the bridge's config.",
      );
    }
    return {
      kernel: await this.cached(kernel, "The kernel", pull),
      ramdisk: await this.cached(ramdisk, "The ramdisk", pull),
      kernelArguments,
    };
  }

  /** The cached file, or the URL as it was checked. */
  async iso({ url, direct, pull }: IsoSystem): Promise<StoredFile | URL> {
    if (!direct || !/^https?:/i.test(url)) return this.cached(url, "The ISO", pull);
    const parsed = parseSourceUrl(url, "The ISO");
    await this.#sources.allow.imageAddresses(parsed);
    return parsed;
  }
}

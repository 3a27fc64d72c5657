/** Follows the control plane's list of MAC addresses, and remembers it for when the WAN is down. */
import * as v from "valibot";
import { pause } from "../back-off.ts";
import { replaceFile } from "../durable-file.ts";
import type { Log } from "../log.ts";
import { readState } from "../state-file.ts";
import type { Uplink } from "../uplink.ts";
import { normalizeMac } from "./mac.ts";

const POLL_INTERVAL_MS = 15_000;

const savedList = v.object({ macs: v.array(v.string()), etag: v.optional(v.string()) });

export class EnrolledMachines {
  readonly #path: string;
  readonly #log: Log;
  #list: v.InferOutput<typeof savedList>;

  private constructor(path: string, list: v.InferOutput<typeof savedList>, log: Log) {
    this.#path = path;
    this.#list = list;
    this.#log = log;
  }

  static async open(path: string, log: Log): Promise<EnrolledMachines> {
    return new EnrolledMachines(path, (await readState(path, savedList, log)) ?? { macs: [] }, log);
  }

  /** Leaves out what is not an Ethernet address, such as an InfiniBand port's. */
  macs(): string[] {
    return this.#list.macs.flatMap((mac) => normalizeMac(mac) ?? []);
  }

  /** Resolves once the signal is aborted. */
  async follow(
    uplink: Pick<Uplink, "machines">,
    changed: () => Promise<void>,
    signal: AbortSignal,
    intervalMs = POLL_INTERVAL_MS,
  ): Promise<void> {
    let failing = false;
    while (!signal.aborted) {
      try {
        // After a failure the list may be newer than what was saved or applied, so it is fetched whole.
        const list = await uplink.machines(failing ? undefined : this.#list.etag, signal);
        if (list) {
          this.#list = list;
          await replaceFile(this.#path, JSON.stringify(list));
          await changed();
        }
        failing = false;
      } catch (error) {
        if (!failing && !signal.aborted) {
          this.#log.warn("DHCP goes on with the last known machines", { because: String(error) });
        }
        failing = true;
      }
      await pause(intervalMs, signal);
    }
  }
}

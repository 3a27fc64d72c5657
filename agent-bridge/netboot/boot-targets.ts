/** Which machines boot from the network, and what. Kept on disk, since a machine may boot at any time. */
import * as v from "valibot";
import { volumeSystem } from "../../src/bridges/protocol/commands.ts";
import type { FileStore } from "../images/store.ts";
import type { Log } from "../log.ts";
import { readState, StateFile } from "../state-file.ts";

const cachedFile = v.object({ name: v.string(), sha256: v.string() });
const booted = v.union([
  v.object({
    kernel: cachedFile,
    ramdisk: cachedFile,
    kernelArguments: v.string(),
    /** Otherwise it is the agent. */
    instance: v.optional(v.boolean()),
    reportsStages: v.optional(v.boolean()),
  }),
  v.object({ iso: cachedFile }),
  v.object({ isoUrl: v.string() }),
  v.object({ volumes: volumeSystem }),
]);
const machine = v.object({
  macs: v.array(v.string()),
  /** False if OVN answers these addresses. */
  dhcp: v.optional(v.boolean()),
  /** The first release did not keep it. */
  setAt: v.optional(v.number()),
});
const bootTarget = v.intersect([machine, booted]);

export type Booted = v.InferOutput<typeof booted>;
export type BootTarget = v.InferOutput<typeof bootTarget>;

export class BootTargets {
  readonly #byNode = new Map<string, { target: BootTarget; holds: (() => void)[] }>();
  readonly #clearedAt = new Map<string, number>();
  readonly #store: FileStore;
  readonly #file: StateFile;

  private constructor(path: string, store: FileStore) {
    this.#store = store;
    this.#file = new StateFile(path, () =>
      JSON.stringify(Object.fromEntries([...this.#byNode].map(([node, { target }]) => [node, target]))),
    );
  }

  static async open(path: string, store: FileStore, log: Log): Promise<BootTargets> {
    const targets = new BootTargets(path, store);
    const saved = await readState(path, v.record(v.string(), bootTarget), log);
    for (const [node, target] of Object.entries(saved ?? {})) targets.#put(node, target);
    return targets;
  }

  /** Those that our own DHCP must answer. */
  macs(): string[] {
    return [...this.#byNode.values()].flatMap(({ target }) => (target.dhcp === false ? [] : target.macs));
  }

  find(mac: string): BootTarget | undefined {
    return [...this.#byNode.values()].find(({ target }) => target.macs.includes(mac))?.target;
  }

  /** The address's node, if the control plane wants to hear how its boot goes. */
  reportingNode(mac: string): string | undefined {
    const [node, found] = [...this.#byNode].find(([, { target }]) => target.macs.includes(mac)) ?? [];
    return found && "kernel" in found.target && found.target.reportsStages ? node : undefined;
  }

  /** When this bridge was last told how the address boots, if it remembers that it was. */
  toldAt(mac: string): number | undefined {
    const target = this.find(mac);
    return target ? (target.setAt ?? 0) : this.#clearedAt.get(mac);
  }

  set(node: string, target: BootTarget): Promise<void> {
    // A deleted node's leftover target must not boot the machine that was enrolled again in its place.
    for (const [other, { target: old }] of this.#byNode) {
      old.macs = old.macs.filter((mac) => !target.macs.includes(mac));
      if (other === node || old.macs.length === 0) this.#drop(other);
    }
    this.#put(node, { ...target, setAt: Date.now() });
    return this.#file.save();
  }

  clear(node: string): Promise<void> {
    // Dated as the target was, so that it outranks an older one elsewhere, and never one that took its place.
    const { macs = [], setAt = 0 } = this.#byNode.get(node)?.target ?? {};
    for (const mac of macs) this.#clearedAt.set(mac, setAt);
    this.#drop(node);
    return this.#file.save();
  }

  #put(node: string, target: BootTarget): void {
    const files = "kernel" in target ? [target.kernel, target.ramdisk] : "iso" in target ? [target.iso] : [];
    const holds = files.map(({ sha256 }) => this.#store.hold(sha256));
    this.#byNode.set(node, { target, holds });
  }

  #drop(node: string): void {
    for (const release of this.#byNode.get(node)?.holds ?? []) release();
    this.#byNode.delete(node);
  }
}

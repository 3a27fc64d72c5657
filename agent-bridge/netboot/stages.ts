/** Tells the control plane how far each machine has come in booting the agent. */
import type { BootStage } from "../../src/bridges/protocol/commands.ts";
import type { Report } from "../../src/bridges/protocol/uplink.ts";
import type { BootTargets } from "./boot-targets.ts";
import { macOfNeighbour } from "./neighbours.ts";

/** Machines repeat what they ask. Only after this long may the same stage belong to another boot. */
const REPEAT_AFTER_MS = 30_000;

export class BootStages {
  /** By node, for as long as it is set to boot the agent. */
  readonly #seen = new Map<
    string,
    { at: Map<BootStage, number>; address?: string | undefined; mac?: string }
  >();
  readonly #targets: BootTargets;
  readonly #post: (report: Report) => void;

  constructor(targets: BootTargets, post: (report: Report) => void) {
    this.#targets = targets;
    this.#post = post;
  }

  /** The node's next boot is a new one. */
  forget(node: string): void {
    this.#seen.delete(node);
  }

  ofNode(node: string, stage: BootStage): void {
    const seen = this.#seen.get(node) ?? { at: new Map<BootStage, number>() };
    this.#seen.set(node, seen);
    if (Date.now() - (seen.at.get(stage) ?? 0) < REPEAT_AFTER_MS) return;
    seen.at.set(stage, Date.now());
    this.#post({ type: "boot-stage", node, stage });
  }

  /** `address` is what DHCP offered it. */
  ofMachine(mac: string | undefined, stage: BootStage, address?: string): void {
    const node = mac && this.#targets.reportingNode(mac);
    if (!node) return;
    this.ofNode(node, stage);
    if (address) Object.assign(this.#seen.get(node) ?? {}, { address, mac });
  }

  async readDnsmasq(line: string): Promise<void> {
    const [, offered, mac] = /^(?:DHCPOFFER|PXE)\(\S+\) (?:([\d.]+) )?([\da-f:]{17})/.exec(line) ?? [];
    this.ofMachine(mac, "dhcp-offer", offered);
    const [, receiver] = /^sent .+ to ([\d.]+)$/.exec(line) ?? [];
    if (!receiver) return;
    const leased = [...this.#seen.values()].find(({ address }) => address === receiver);
    this.ofMachine(leased?.mac ?? (await macOfNeighbour(receiver)), "boot-file");
  }
}

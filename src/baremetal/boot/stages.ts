/** How far a machine has come in booting the agent: for its history, and for a timeout to name. */
import { BOOT_STAGES, type BootStage } from "../../bridges/protocol/commands.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { ApiError } from "../../errors.ts";
import type { Draft } from "../nodes/draft.ts";
import { askNode } from "../nodes/object.ts";
import type { World } from "../nodes/world.ts";
import { bridgeBootsMedia } from "./systems.ts";

/** What was seen, and what to check if nothing follows. */
const STAGES: Record<BootStage, [seen: string, check: string]> = {
  "dhcp-offer": [
    "DHCP offer",
    "the machine boots in the node's boot mode, that no other DHCP server answers it, and that TFTP reaches the bridge",
  ],
  "boot-file": [
    "iPXE download",
    "secure boot is off, that iPXE can drive the NIC, and that it can reach the boot server",
  ],
  script: ["iPXE script", "the machine can download from the boot server; its console shows iPXE's error"],
  medium: [
    "first read of the boot medium",
    "the machine boots from it, in the node's boot mode, and that secure boot is off",
  ],
  kernel: [
    "kernel download",
    "the machine has memory for the ramdisk, and that its link to the bridge holds",
  ],
  ramdisk: [
    "ramdisk download",
    "the kernel suits the machine, that the ramdisk has a driver for the NIC and gets an address, that a port has its MAC address, and that it can reach the bridge",
  ],
};

interface Sighting {
  bridge: string;
  stages: BootStage[];
}

/** Only a stage beyond the last one counts: a ramdisk asks for DHCP too, and firmware repeats itself. */
export function recordStages(draft: Draft, { bridge, stages }: Sighting): void {
  const { work, work_bridge, agent } = draft.node;
  const waits = work?.steps.slice(work.at).some(({ name }) => name === "await-agent");
  if (!work || !waits || agent || work_bridge !== bridge) return;
  const ahead = BOOT_STAGES.slice(work.bootStage ? BOOT_STAGES.indexOf(work.bootStage) + 1 : 0);
  for (const bootStage of ahead.filter((each) => stages.includes(each))) {
    draft.set({ work: { ...work, bootStage } });
    draft.record("boot", `Boot stage seen: ${STAGES[bootStage][0]}.`);
    draft.note("rackwire.node.boot.stage", { stage: bootStage });
  }
}

export async function receiveStages(
  context: Context,
  bridge: Bridge,
  reports: { node: string; stage: BootStage }[],
) {
  const tell = async (node: string) => {
    const stages = reports.filter((each) => each.node === node).map(({ stage }) => stage);
    await askNode({ ...context, actor: `bridge:${bridge.name}` }, node, "stages", {
      bridge: bridge.uuid,
      stages,
    });
  };
  const told = await Promise.allSettled([...new Set(reports.map(({ node }) => node))].map(tell));
  // A node that has been deleted must not make the bridge send the rest again.
  for (const each of told)
    if (each.status === "rejected" && !(each.reason instanceof ApiError)) throw each.reason;
}

/** `atFirst` is what to check if nothing at all was seen. */
export function adviceByStage(world: World, atFirst: string): string {
  const stage = world.node.work?.bootStage;
  const [seen, check] = stage ? STAGES[stage] : [undefined, atFirst];
  const unseen = bridgeBootsMedia(world) ? " The bridge saw no stage of its boot." : "";
  return `The ramdisk never called back.${seen ? ` The last stage of boot seen: ${seen}.` : unseen} Check that ${check}.`;
}

/** The part of a modification that reaches a running guest: its devices, and its memory. */
import { sameJson } from "../../json.ts";
import { OpError, wrongInput, wrongState } from "../conventions/errors.ts";
import { describeDisks } from "../disks/description.ts";
import { lineTo } from "../hosts/calling.ts";
import type { Report } from "../instances/edits.ts";
import { readInstance } from "../instances/finding.ts";
import type { ModifyParams } from "../instances/modify-params.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { defineStep, type StepContext, type StepMaker } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { backendParameters } from "../parameters/filled.ts";
import { lockMemory, requireMemory } from "../placement/room.ts";
import { describeNic } from "./description.ts";
import { sighted } from "./steps.ts";

export const isHotplugged = ({ hypervisor, admin_state }: Instance, { hotplug }: ModifyParams): boolean =>
  hotplug && hypervisor === "kvm" && admin_state === "up";

/** Makes the guest agree with the record about one NIC or disk. */
async function follow(context: StepContext, uuid: string, device: string, verb: "plug" | "unplug") {
  const instance = await readInstance(context, uuid);
  const node = instance.primary_node;
  if (verb === "unplug") return context.command(node, "guests.unplug", { uuid, device });
  const nic = instance.nics.find((each) => each.uuid === device);
  const disk = (await describeDisks(context, instance, node)).find((each) => each.uuid === device);
  const found = nic ? { nic: describeNic(context, nic) } : disk && { disk };
  return found && context.command(node, "guests.plug", { uuid, device: found });
}

/** `label` is its line in the job's result. */
type Move = { verb: "plug" | "unplug"; device: string; label?: string };

/** Makes the first move, and then runs again for the rest. One that fails takes effect at the next start. */
export const hotplugDevices: StepMaker<{ instance: string; moves: Move[]; report: Report }> = defineStep({
  name: "guest.hotplug",
  async run(context, { instance, moves: [move, ...rest], report }) {
    if (!move) return {};
    let outcome = "hotplug:done";
    try {
      await follow(context, instance, move.device, move.verb);
    } catch (error) {
      if (!(error instanceof OpError)) throw error;
      context.log(` - WARNING: Could not hotplug device: ${error.message}`);
      outcome = "hotplug:failed";
    }
    // A NIC that did not come out cannot go back in changed.
    const moves = outcome === "hotplug:done" ? rest : rest.filter(({ device }) => device !== move.device);
    const label = move.label ?? (moves.length < rest.length ? rest[0]?.label : undefined);
    const result: Report = label ? [...report, [label, outcome]] : report;
    return {
      result,
      discovered: moves.length > 0 ? [hotplugDevices({ instance, moves, report: result })] : [],
    };
  },
});

/** It fails the job if the guest keeps the disk, which is then not removed from under it. */
export const unplugDisk = defineStep<{ instance: string; device: string }>({
  name: "guest.unplug-disk",
  async run(context, { instance, device }) {
    await follow(context, instance, device, "unplug");
    return {};
  },
  undo: ({ instance, device }) => [
    hotplugDevices({ instance, moves: [{ verb: "plug", device }], report: [] }),
  ],
});

export const balloonGuest = defineStep<{ instance: string; node: string; memory: number }>({
  name: "guest.balloon",
  run: async (context, { instance: uuid, node, memory }) =>
    sighted(node, await context.command(node, "guests.balloon", { uuid, memory })),
});

async function ballooning(
  context: PlanContext,
  instance: Instance,
  { runtime_mem: memory, force }: ModifyParams,
) {
  if (!memory) return [];
  const { uuid, name, primary_node: node } = instance;
  const { state } = await context.ask(node, "guests.look", { uuid });
  if (state === "stopped") throw wrongState(`Instance ${name} is not running`);
  const { minmem, maxmem } = backendParameters(context.cluster, instance);
  if (!force && (memory < minmem || memory > maxmem))
    throw wrongInput(
      `Instance ${name} must have memory between ${minmem} and ${maxmem} MB of memory unless --force is given`,
    );
  lockMemory(context, node);
  const grown: Instance = { ...instance, admin_state: "up", beparams: { maxmem: memory } };
  await requireMemory(context, grown, `ballooning memory for instance ${name}`);
  return [balloonGuest({ instance: uuid, node, memory })];
}

const lacking = (devices: { uuid: string }[]) => (device: { uuid: string }) =>
  !devices.some(({ uuid }) => uuid === device.uuid);

function movesBetween(context: PlanContext, before: Instance, after: Instance): Move[] {
  const removed = before.nics.flatMap((nic, index): Move[] =>
    lacking(after.nics)(nic) ? [{ verb: "unplug", device: nic.uuid, label: `nic/${index}` }] : [],
  );
  const disks = after.disks.flatMap((disk, index): Move[] =>
    lacking(before.disks)(disk) ? [{ verb: "plug", device: disk.uuid, label: `disk/${index}` }] : [],
  );
  const nics = after.nics.flatMap((nic, index): Move[] => {
    const device = nic.uuid;
    const former = before.nics.find(({ uuid }) => uuid === device);
    if (!former) return [{ verb: "plug", device, label: `nic.${index}` }];
    if (sameJson(describeNic(context, former), describeNic(context, nic))) return [];
    return [
      { verb: "unplug", device },
      { verb: "plug", device, label: `nic/${index}` },
    ];
  });
  return [...removed, ...disks, ...nics];
}

interface Work {
  steps: PlannedStep[];
  result: Report;
}

/** Puts the guest's own steps around those of the modification. */
export async function withRunningGuest(
  context: PlanContext,
  [before, after]: [Instance, Instance],
  params: ModifyParams,
  work: Work,
): Promise<Work> {
  const instance = before.uuid;
  const steps = [...(await ballooning(context, after, params)), ...work.steps];
  const result: Report = params.runtime_mem
    ? [["runtime_memory", params.runtime_mem], ...work.result]
    : work.result;
  if (before.admin_state !== "up" || params.nics.length + params.disks.length === 0) return { steps, result };
  const removed = before.disks.filter(lacking(after.disks));
  const { node, bridge } = await lineTo(context, after.primary_node);
  const isThere = !node.offline && bridge?.connected;
  if (!isHotplugged(before, params) || (!isThere && removed.length === 0)) {
    context.log(" - INFO: Modification will take place without hotplugging, at the instance's next start");
    return { steps, result };
  }
  const moves = movesBetween(context, before, after);
  return {
    result,
    steps: [
      ...removed.map(({ uuid }) => unplugDisk({ instance, device: uuid })),
      ...steps,
      ...(moves.length > 0 ? [hotplugDevices({ instance, moves, report: result })] : []),
    ],
  };
}

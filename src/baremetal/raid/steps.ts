import type { Staged, StorageController } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { JsonObject } from "../../json.ts";
import { NotYet } from "../../work/driver.ts";
import { bmcStep, slowBmcStep } from "../management/bmc-step.ts";
import { instant, type StepContext, type StepResult, type StepsOf } from "../provision/steps/step.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { raidConfig } from "./config-schema.ts";
import { GIB, layOut, type Volume } from "./layout.ts";
import { levelNamed } from "./levels.ts";
import { recordRaid } from "./result.ts";

/** How many RAID volumes a controller must have once a change has taken. */
interface Expected {
  controller: string;
  count: number;
}

type Change =
  | { name: "volume-create"; volume: Volume; expected: Expected; last?: boolean }
  | { name: "volume-delete"; id: string; expected: Expected; last?: boolean };

/** A stored format: add to it, but change nothing in it. */
export type RaidStep =
  | { name: "raid-target"; config: JsonObject }
  | { name: "raid-plan"; deleteExisting: boolean; createRoot: boolean; createOthers: boolean }
  | Change
  | { name: "volume-task"; task: string }
  | { name: "raid-record"; expected: Expected };

/** A drive that is passed through shows as a volume too, with no RAID type. */
const raidVolumes = ({ volumes }: StorageController) => volumes.filter(({ raidType }) => raidType);

function recording(controllers: StorageController[]): StepResult {
  const logical_disks = controllers.flatMap((controller) =>
    raidVolumes(controller).map(({ id, name, bytes, raidType }) => ({
      id,
      name,
      controller: controller.id,
      size_gb: Math.floor((bytes ?? 0) / GIB),
      raid_level: levelNamed(raidType)?.[0] ?? raidType,
    })),
  );
  return { apply: (draft) => recordRaid(draft, { logical_disks }) };
}

/** All is worked out before anything is deleted, so a layout that cannot be built destroys nothing. */
function changesFor(
  { node }: StepContext,
  plan: Extract<RaidStep, { name: "raid-plan" }>,
  found: StorageController[],
) {
  const counts = new Map(found.map((each) => [each.id, raidVolumes(each).length]));
  const after = (controller: string, difference: number): Expected => {
    const count = (counts.get(controller) ?? 0) + difference;
    counts.set(controller, count);
    return { controller, count };
  };
  // From the last, since some controllers number their volumes anew.
  const changes = (plan.deleteExisting ? found : []).flatMap((each) =>
    raidVolumes(each)
      .toReversed()
      .map(({ id }): Change => ({ name: "volume-delete", id, expected: after(each.id, -1) })),
  );
  if (!plan.createRoot && !plan.createOthers) return changes;
  if (!node.target_raid_config.logical_disks)
    throw invalid(`Node ${node.uuid} has no target RAID configuration.`);
  const { logical_disks } = parseInput(raidConfig, node.target_raid_config, "RAID config");
  const left = plan.deleteExisting ? found.map((each) => ({ ...each, volumes: [] })) : found;
  for (const { disk, volume } of layOut(logical_disks, left)) {
    if (disk.is_root_volume ? plan.createRoot : plan.createOthers) {
      changes.push({ name: "volume-create", volume, expected: after(volume.controller, 1) });
    }
  }
  return changes;
}

function following({ node }: StepContext, { expected, last }: Change, { restart, task }: Staged): StepResult {
  const record: NodeStep = { name: "raid-record", expected };
  const awaited: NodeStep[] = task ? [{ name: "volume-task", task }] : [];
  if (restart) return { discovered: [{ name: "restart" }, ...awaited, record] };
  // An agent that is running has seen the old disks.
  return { discovered: last && node.agent ? [record, { name: "restart" }] : [record] };
}

const limit = ({ settings }: StepContext) => ({ timeoutSeconds: settings.bmc_task_timeout_seconds });

export const raidSteps: StepsOf<RaidStep> = {
  "raid-target": instant({
    label: () => ({ interface: "raid", step: "apply_configuration" }),
    instantly: (draft, { config }) => draft.set({ target_raid_config: config }),
  }),

  "raid-plan": bmcStep("raid.plan_volumes", async (context, bmc, plan) => {
    const { controllers } = await context.command("storage.get", { bmc });
    const changes = changesFor(context, plan, controllers);
    const discovered = changes.map((change, at) => ({ ...change, last: at === changes.length - 1 }));
    return { ...recording(controllers), discovered };
  }),

  "volume-create": slowBmcStep("raid.create_volume", async (context, bmc, step) =>
    following(
      context,
      step,
      await context.command("volume.create", { bmc, ...step.volume, ...limit(context) }),
    ),
  ),

  "volume-delete": slowBmcStep("raid.delete_volume", async (context, bmc, step) => {
    const args = { bmc, controller: step.expected.controller, volume: step.id, ...limit(context) };
    return following(context, step, await context.command("volume.delete", args));
  }),

  "volume-task": slowBmcStep("raid.await_task", async (context, bmc, { task }) => {
    await context.command("task.await", { bmc, task, ...limit(context) });
    return {};
  }),

  "raid-record": {
    ...slowBmcStep("raid.check_volumes", async ({ command }, bmc, { expected }) => {
      const { controllers } = await command("storage.get", { bmc });
      const controller = controllers.find(({ id }) => id === expected.controller);
      if (!controller || raidVolumes(controller).length !== expected.count) throw new NotYet();
      return recording(controllers);
    }),
    timeoutSeconds: (settings) => settings.bmc_task_timeout_seconds,
    timeoutAdvice:
      "The BMC took the change to a volume, but does not show it. Check the controller and the BMC's job log.",
  },
};

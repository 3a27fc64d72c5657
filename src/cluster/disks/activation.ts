import { flag, namesInstance } from "../conventions/scalars.ts";
import { requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import { requireState } from "../instances/states.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { areMirrored } from "./disk-schema.ts";
import { requireNotAway } from "./nodes.ts";
import { activatingDisks, deactivatingDisks, layoutOf } from "./steps.ts";
import { awaitingSync } from "./volume-steps.ts";

/** With no disks there are no steps to record it. */
const ifDiskless = (instance: Instance, disks_active: boolean) =>
  instance.disks.length === 0 ? saveInstance(instance, { disks_active }) : {};

export const activateInstanceDisks = defineOpcode({
  id: "OP_INSTANCE_ACTIVATE_DISKS",
  about: "instance_name",
  params: { ...namesInstance, ignore_size: flag(false), wait_for_sync: flag(false) },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    await requireReachable(context, instance.primary_node);
    await requireNotAway(context, instance.secondary_node);
    const synced = awaitingSync(layoutOf(instance, instance.disks), {
      failure: "Some disks of the instance are degraded!",
    });
    return {
      ...ifDiskless(instance, true),
      result: [],
      steps: [
        ...activatingDisks(instance, { ignoreSize: params.ignore_size, listed: true }),
        ...(params.wait_for_sync ? synced : []),
      ],
    };
  },
});

export const deactivateInstanceDisks = defineOpcode({
  id: "OP_INSTANCE_DEACTIVATE_DISKS",
  about: "instance_name",
  params: { ...namesInstance, force: flag(false) },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    if (!params.force) await requireState(context, instance, ["down"], "cannot shutdown disks");
    if (areMirrored(instance.disks))
      for (const node of [instance.primary_node, instance.secondary_node])
        await requireNotAway(context, node);
    return { ...ifDiskless(instance, false), steps: deactivatingDisks(instance) };
  },
});

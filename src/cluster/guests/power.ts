/** Starting, stopping and rebooting. */
import * as v from "valibot";
import { together } from "../conventions/record.ts";
import { emptyDictionary, flag, maybe, namesInstance, shutdownTimeout } from "../conventions/scalars.ts";
import { activatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import { forgetRestarts, isWatchers, reprieve } from "../hosts/restarts.ts";
import { lockInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import { ONLINE, requireState } from "../instances/states.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { backendOverrides, hypervisorOverrides } from "../parameters/checking.ts";
import { lockMemory, requireRoom } from "../placement/room.ts";
import { restartGuest, startGuest, stopGuest } from "./steps.ts";

/** True if only the record is to change. */
async function skipsHost(context: PlanContext, instance: Instance, ignoreOffline: boolean): Promise<boolean> {
  if (ignoreOffline && (await lineTo(context, instance.primary_node)).node.offline) {
    context.log(" - WARNING: Ignoring offline primary node");
    return true;
  }
  await requireReachable(context, instance.primary_node);
  return false;
}

const onPrimary = ({ uuid, primary_node }: Instance) => ({ instance: uuid, node: primary_node });
const UP = { admin_state: "up", admin_state_source: "admin" } as const;

/** Where there are disks, their own steps keep this. */
const activity = ({ disks }: Instance, disks_active: boolean) => disks.length === 0 && { disks_active };

export const startInstance = defineOpcode({
  id: "OP_INSTANCE_STARTUP",
  about: "instance_name",
  params: {
    ...namesInstance,
    force: flag(false),
    ignore_offline_nodes: flag(false),
    hvparams: emptyDictionary,
    beparams: emptyDictionary,
    no_remember: flag(false),
    startup_paused: flag(false),
    shutdown_timeout: shutdownTimeout,
  },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    // Another job may have come between the watcher's look and this one.
    if (isWatchers(params) && (instance.admin_state !== "up" || instance.target_node)) return {};
    await requireState(context, instance, ONLINE);
    const hvparams = hypervisorOverrides(instance.hypervisor, instance.hvparams, params.hvparams, "instance");
    const beparams = backendOverrides(context.cluster, instance.beparams, params.beparams);
    const remembered = saveInstance(
      instance,
      { ...(!params.no_remember && UP), ...activity(instance, true) },
      "start",
    );
    if (await skipsHost(context, instance, params.ignore_offline_nodes)) return remembered;
    if (params.no_remember || Object.keys(params.beparams).length > 0)
      lockMemory(context, instance.primary_node);
    await requireRoom(context, { ...instance, ...UP, beparams }, { needs: [] });
    const start = startGuest({ ...onPrimary(instance), paused: params.startup_paused, hvparams, beparams });
    return {
      ...together(remembered, { writes: isWatchers(params) ? [] : [forgetRestarts(instance.uuid)] }),
      steps: [...activatingDisks(instance, { ignoreSecondary: params.force }), start],
    };
  },
});

export const shutDownInstance = defineOpcode({
  id: "OP_INSTANCE_SHUTDOWN",
  about: "instance_name",
  params: {
    ...namesInstance,
    force: flag(false),
    ignore_offline_nodes: flag(false),
    timeout: shutdownTimeout,
    no_remember: flag(false),
    admin_state_source: maybe(v.picklist(["admin", "user"])),
  },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    if (isWatchers(params)) {
      const { state } = await context.ask(instance.primary_node, "guests.look", { uuid: instance.uuid });
      if (state !== "userdown") return {};
    }
    if (!params.force) await requireState(context, instance, ONLINE);
    const down = { admin_state: "down", admin_state_source: params.admin_state_source ?? "admin" } as const;
    const isKept = params.no_remember || instance.admin_state === "offline";
    const remembered = saveInstance(instance, { ...(!isKept && down), ...activity(instance, false) }, "stop");
    if (await skipsHost(context, instance, params.ignore_offline_nodes)) return remembered;
    const stop = stopGuest({ ...onPrimary(instance), timeoutSeconds: params.timeout });
    return {
      ...together(remembered, { writes: params.no_remember ? [reprieve(instance.uuid)] : [] }),
      steps: [stop, ...deactivatingDisks(instance)],
    };
  },
});

export const rebootInstance = defineOpcode({
  id: "OP_INSTANCE_REBOOT",
  about: "instance_name",
  params: {
    ...namesInstance,
    shutdown_timeout: shutdownTimeout,
    ignore_secondaries: flag(false),
    reboot_type: v.picklist(["soft", "hard", "full"]),
  },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name);
    await requireState(context, instance, ONLINE);
    await requireReachable(context, instance.primary_node);
    await requireRoom(context, { ...instance, ...UP }, { needs: [] });
    const ending = { ...onPrimary(instance), timeoutSeconds: params.shutdown_timeout };
    return {
      ...saveInstance(instance, { ...UP, ...activity(instance, true) }, "start"),
      steps: [
        params.reboot_type === "soft" ? restartGuest(ending) : stopGuest(ending),
        ...(params.reboot_type === "full" ? deactivatingDisks(instance) : []),
        ...activatingDisks(instance, { ignoreSecondary: params.ignore_secondaries }),
        startGuest(onPrimary(instance)),
      ],
    };
  },
});

import { wrongInput } from "../conventions/errors.ts";
import { dictionary, flag, maybe, namesInstance, nonEmpty } from "../conventions/scalars.ts";
import { activatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import { saveInstance } from "../instances/saving.ts";
import { requireState } from "../instances/states.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { checkOs } from "./checking.ts";
import { withOsParameters } from "./parameters.ts";
import { installingOs } from "./steps.ts";

export const reinstallInstance = defineOpcode({
  id: "OP_INSTANCE_REINSTALL",
  about: "instance_name",
  params: {
    ...namesInstance,
    force_variant: flag(false),
    os_type: maybe(nonEmpty),
    osparams: maybe(dictionary),
    osparams_private: maybe(dictionary),
    osparams_secret: maybe(dictionary),
  },
  async plan(context, params) {
    const before = await lockInstance(context, params.instance_name);
    await requireReachable(context, before.primary_node);
    if (before.disks.length === 0) throw wrongInput(`Instance '${before.name}' has no disks`);
    // In a dry run, the shutdown that comes first in the job has stopped nothing.
    if (!params.dry_run) await requireState(context, before, ["down"], "cannot reinstall");
    const instance = {
      ...(await withOsParameters(context, before, params)),
      os: params.os_type ?? before.os,
    };
    const installing = await installingOs(context, instance, await checkOs(context, instance, params), true);
    const { os, osparams, sealed } = instance;
    if (params.os_type) context.log(`Changing OS scripts to '${os}'...`);
    return {
      ...saveInstance(before, { os, osparams, sealed }, "reinstall"),
      steps: [...activatingDisks(instance), ...installing, ...deactivatingDisks(instance)],
      undo: deactivatingDisks(instance),
    };
  },
});

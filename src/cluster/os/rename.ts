import { eq } from "drizzle-orm";
import { alreadyExists } from "../conventions/errors.ts";
import { flag, namesInstance, nonEmpty } from "../conventions/scalars.ts";
import type { Disk } from "../disks/disk-schema.ts";
import { renamingDisks } from "../disks/renaming.ts";
import { activatingDisks, deactivatingDisks } from "../disks/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { normalName } from "../instances/drafting.ts";
import { instanceLock, lockInstance, readInstance } from "../instances/finding.ts";
import { checkName } from "../instances/name-check.ts";
import { saveInstance } from "../instances/saving.ts";
import { NOT_RUNNING, requireState } from "../instances/states.ts";
import { instances } from "../instances/store.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { hasScripts } from "./checking.ts";
import { runRename } from "./steps.ts";

/** From here on, a failure leaves the new name. */
export const recordName = defineStep<{ instance: string; name: string; disks: Disk[] }>({
  name: "instance.rename",
  run: async (context, { instance: uuid, name, disks }) => ({
    apply: async () => saveInstance(await readInstance(context, uuid), { name, disks }, "rename"),
    undo: deactivatingDisks({ uuid, disks }),
  }),
});

export const renameInstance = defineOpcode({
  id: "OP_INSTANCE_RENAME",
  params: { ...namesInstance, new_name: nonEmpty, name_check: flag(false), ip_check: flag(false) },
  async plan(context, params) {
    const instance = await lockInstance(context, params.instance_name, "evenForthcoming");
    const { uuid, os, primary_node } = instance;
    const { name } = await checkName(context, normalName(params.new_name), params);
    context.lock(instanceLock(name));
    if (name !== instance.name && (await context.db.get(instances.one(eq(instances.table.name, name)))))
      throw alreadyExists(`Instance '${name}' is already in the cluster`);
    const { disks, steps: moving } = renamingDisks(instance, name);
    if (instance.forthcoming) return { ...saveInstance(instance, { name, disks }, "rename"), result: name };

    await requireReachable(context, primary_node);
    await requireState(context, instance, NOT_RUNNING, "cannot rename");
    const script = runRename({ instance: uuid, from: instance.name });
    const telling = (await hasScripts(context, os, primary_node))
      ? [...activatingDisks(instance), script, ...deactivatingDisks(instance)]
      : [];
    return { steps: [...moving, recordName({ instance: uuid, name, disks }), ...telling], result: name };
  },
});

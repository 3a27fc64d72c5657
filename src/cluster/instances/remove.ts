import type { Context } from "../../context.ts";
import { type Changes, together } from "../conventions/record.ts";
import { flag, namesInstance, shutdownTimeout } from "../conventions/scalars.ts";
import { requireNotAway } from "../disks/nodes.ts";
import { removingDisks } from "../disks/steps.ts";
import { stopGuest } from "../guests/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { forgetSightings } from "../hosts/store.ts";
import { defineOpcode } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { plugNics } from "../nics/ports.ts";
import { lockInstance, readInstance } from "./finding.ts";
import { dropInstance, saveInstance } from "./saving.ts";
import type { Instance } from "./store.ts";

async function forgetting(context: Context, instance: Instance): Promise<Changes> {
  const { changes } = await plugNics(context, instance, instance.nics, []);
  return together(dropInstance(instance), { writes: [forgetSightings(instance.uuid)] }, changes);
}

export const forgetInstance = defineStep<{ instance: string }>({
  name: "instance.forget",
  run: async (context, { instance }) => ({
    apply: async () => forgetting(context, await readInstance(context, instance)),
  }),
});

export const removeInstance = defineOpcode({
  id: "OP_INSTANCE_REMOVE",
  about: "instance_name",
  params: { ...namesInstance, shutdown_timeout: shutdownTimeout, ignore_failures: flag(false) },
  async plan(context, { instance_name, shutdown_timeout: timeoutSeconds, ignore_failures: ignoreFailures }) {
    const instance = await lockInstance(context, instance_name, "evenForthcoming");
    if (instance.forthcoming) return forgetting(context, instance);
    const { uuid, primary_node: node } = instance;
    if (!ignoreFailures) await requireReachable(context, node);
    for (const each of [node, instance.secondary_node]) await requireNotAway(context, each);
    return {
      // If the removal fails half way, the watcher must not start what is left.
      ...(instance.admin_state === "up" && saveInstance(instance, { admin_state: "down" })),
      steps: [
        stopGuest({ instance: uuid, node, timeoutSeconds, ...(ignoreFailures && { orLater: true }) }),
        ...removingDisks(instance, instance.disks, { ignoreFailures }),
        forgetInstance({ instance: uuid }),
      ],
    };
  },
});

import { defineStep } from "../jobs/step.ts";
import { saveWithPorts } from "../nics/ports.ts";
import { readInstance } from "./finding.ts";
import { type Instance, instances } from "./store.ts";

export const restoreInstance = defineStep<{ instance: string; values: Partial<Instance> }>({
  name: "instance.restore",
  run: async (context, { instance, values }) => ({
    apply: async () => saveWithPorts(context, await readInstance(context, instance), values),
  }),
});

/** Takes the row back from `after` to `before`. */
export function restoring(before: Instance, after: Instance) {
  const changed = instances.changed(before, after);
  const values = Object.fromEntries(Object.entries(before).filter(([name]) => changed.includes(name)));
  return restoreInstance({ instance: before.uuid, values });
}

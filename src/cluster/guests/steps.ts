import type { Sighting } from "../../bridges/protocol/guests.ts";
import { recordSightings } from "../hosts/store.ts";
import { readInstance } from "../instances/finding.ts";
import type { Instance } from "../instances/store.ts";
import { defineStep, type StepResult } from "../jobs/step.ts";
import { describeGuest } from "./description.ts";

export const sighted = (node: string, seen: Sighting | undefined): StepResult => ({
  apply: () => ({ writes: seen ? [recordSightings(node, [seen])] : [] }),
});

interface Stop {
  instance: string;
  node: string;
  timeoutSeconds: number;
  /** An offline node is told when it comes back. Otherwise the step fails on one. */
  orLater?: true;
}

export const stopGuest = defineStep<Stop>({
  name: "guest.stop",
  timeoutSeconds: ({ timeoutSeconds }) => timeoutSeconds + 600,
  async run(context, { instance: uuid, node, timeoutSeconds, orLater }) {
    const send = orLater ? context.commandOrLater : context.command;
    return sighted(node, await send(node, "guests.stop", { uuid, timeoutSeconds }));
  },
});

interface Start extends Partial<Pick<Instance, "hvparams" | "beparams">> {
  instance: string;
  paused?: boolean;
}

/** On the node that is the instance's primary by then. Its parameters count for this run only. */
export const startGuest = defineStep<Start>({
  name: "guest.start",
  async run(context, { instance: uuid, paused = false, hvparams, beparams }) {
    const stored = await readInstance(context, uuid);
    const node = stored.primary_node;
    const instance = {
      ...stored,
      hvparams: { ...stored.hvparams, ...hvparams },
      beparams: { ...stored.beparams, ...beparams },
    };
    const guest = await describeGuest(context, instance, node);
    return sighted(node, await context.command(node, "guests.start", { guest, paused }));
  },
});

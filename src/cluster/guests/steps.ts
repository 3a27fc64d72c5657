import type { Sighting } from "../../bridges/protocol/guests.ts";
import { execFailed } from "../conventions/errors.ts";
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

/** A soft reboot: the guest comes back as it ran, whatever the record has become. */
export const restartGuest = defineStep<Omit<Stop, "orLater">>({
  name: "guest.restart",
  timeoutSeconds: ({ timeoutSeconds }) => timeoutSeconds + 600,
  run: async (context, { instance: uuid, node, timeoutSeconds }) =>
    sighted(node, await context.command(node, "guests.restart", { uuid, timeoutSeconds })),
});

interface Start extends Partial<Pick<Instance, "hvparams" | "beparams">> {
  instance: string;
  node: string;
  paused?: boolean;
  /** It was not running before, so a failure of the job ends it. */
  isNew?: true;
}

/** The node must be the instance's primary by then. The parameters count for this run only. */
export const startGuest = defineStep<Start>({
  name: "guest.start",
  async run(context, { instance: uuid, node, paused = false, hvparams, beparams }) {
    const stored = await readInstance(context, uuid);
    if (stored.primary_node !== node) throw execFailed(`Instance ${stored.name} belongs to another node`);
    const instance = {
      ...stored,
      hvparams: { ...stored.hvparams, ...hvparams },
      beparams: { ...stored.beparams, ...beparams },
    };
    const guest = await describeGuest(context, instance, node);
    return sighted(node, await context.command(node, "guests.start", { guest, paused }));
  },
  undo: ({ instance, node, isNew }) =>
    isNew ? [stopGuest({ instance, node, timeoutSeconds: 0, orLater: true })] : [],
});

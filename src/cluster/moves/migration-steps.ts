/**
 * The steps of a migration. The copy on the target runs only at `finishMigration`. Up to there a failure gives the
 * guest back to the source; from there on it belongs to the target, whatever fails.
 */
import type { Runtime } from "../../bridges/protocol/guests.ts";
import type { Channel, Tuning } from "../../bridges/protocol/migration.ts";
import { toHex } from "../../secrets/bytes.ts";
import { hmacKeys } from "../../secrets/sealing.ts";
import { execFailed } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { describeGuest } from "../guests/description.ts";
import { sighted } from "../guests/steps.ts";
import { recordSightings } from "../hosts/store.ts";
import { readInstance } from "../instances/finding.ts";
import { defineStep, type StepContext } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { type Home, saveHome } from "./homes.ts";

interface OnNode {
  instance: string;
  node: string;
}

/** The key is derived from `salt`, so it is stored nowhere, and is another for each migration. */
export type Route = Omit<Channel, "key"> & { salt: string };

async function channelOf({ env }: StepContext, { salt, ...where }: Route): Promise<Channel> {
  const [secret] = await hmacKeys(env, "migration");
  const key = await crypto.subtle.sign("HMAC", secret, new TextEncoder().encode(salt));
  return { ...where, key: toHex(new Uint8Array(key)) };
}

export const receiveGuest = defineStep<OnNode & { runtime: Runtime; route: Route; runs: boolean }>({
  name: "migration.receive",
  async run(context, { instance, node, runtime, route, runs }) {
    const guest = await describeGuest(context, await readInstance(context, instance), node);
    const channel = await channelOf(context, route);
    return sighted(node, await context.command(node, "migration.receive", { runtime, guest, channel, runs }));
  },
});

interface Send extends OnNode {
  route: Route;
  tuning: Tuning;
  memory: number;
  /** What a failure runs once the target may have been told to resume. */
  forward: PlannedStep[];
}

export const sendGuest = defineStep<Send>({
  name: "migration.send",
  // A guest that has not arrived after its memory was sent ten times over changes it faster than it can be sent.
  timeoutSeconds: ({ memory, tuning }) => 600 + Math.ceil((10 * memory) / (tuning.bandwidth || 100)),
  async run(context, { instance: uuid, node, route, tuning, forward }) {
    await context.command(node, "migration.send", { uuid, channel: await channelOf(context, route), tuning });
    context.log("* memory transfer complete");
    return { undo: forward };
  },
});

/** The node's copy is the one that goes on. Never a chore: when an offline node returns, the guest may run elsewhere. */
export const keepGuest = defineStep<OnNode & { runs: boolean }>({
  name: "migration.keep",
  run: async (context, { instance: uuid, node, runs }) =>
    sighted(node, await context.command(node, "migration.keep", { uuid, runs })),
});

export const failMigration = defineStep<{ message: string }>({
  name: "migration.fail",
  run: (_context, { message }) => Promise.reject(execFailed(message)),
});

interface Finish extends OnNode {
  runs: boolean;
  home: Home;
  /** If the target says that the guest has never run there. */
  back: PlannedStep[];
}

export const finishMigration = defineStep<Finish>({
  name: "migration.finish",
  async run(context, { instance: uuid, node, runs, home, back }) {
    const { seen } = await context.command(node, "migration.finish", { uuid, runs });
    if (!seen)
      return {
        undo: back,
        discovered: [failMigration({ message: "The guest was lost on the target node" })],
      };
    return {
      apply: async () =>
        together(await saveHome(context, await readInstance(context, uuid), home), {
          writes: [recordSightings(node, [seen])],
        }),
    };
  },
});

/** Ends observing, and wakes all that was waiting for that. */
import { abandonNodeWork, wakeBusyNodes } from "../baremetal/interface.ts";
import { skipObserved } from "../bridges/presence.ts";
import { bridges } from "../bridges/store.ts";
import { bridgeObject } from "../bridges/tunnel.ts";
import { adoptJobs, watchHosts } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import { conflict } from "../errors.ts";
import { acceptPlan } from "../network/interface.ts";
import type { Resumption } from "./plan-schema.ts";
import { closeEpoch, type Epoch, latestEpoch } from "./store.ts";

function requireCurrent(epoch: Epoch | undefined, id: string): Epoch {
  if (epoch?.uuid === id) return epoch;
  throw conflict(
    "That is not the current epoch: something was restored or imported since. Read the plan again.",
  );
}

/** Each of these also looks by itself, so a wake that is lost only costs time. */
async function wakeEverything(context: Context): Promise<void> {
  const connected = (await context.db.get(bridges.all())).filter((bridge) => bridge.connected);
  await Promise.allSettled(
    connected.map(async ({ uuid }) => {
      await bridgeObject(context.env, uuid).fence(uuid);
      await bridgeObject(context.env, uuid).announceChange();
    }),
  );
  await Promise.allSettled([wakeBusyNodes(context), adoptJobs(context)]);
  context.defer(watchHosts(context));
}

/** Safe to repeat. */
export async function resume(context: Context, { id, ovn, abandon }: Resumption): Promise<void> {
  const { db } = context;
  if (requireCurrent(await db.get(latestEpoch()), id).resumed_at !== null) return;
  if (ovn) await acceptPlan(context, ovn);
  for (const node of abandon) await abandonNodeWork(context, node);
  await change(context, async () => {
    const [latest, all] = await db.read(latestEpoch(), bridges.all());
    const epoch = requireCurrent(latest, id);
    if (epoch.resumed_at !== null) return { writes: [], entries: [], result: undefined };
    return {
      writes: [...closeEpoch(epoch), ...all.flatMap((bridge) => skipObserved(bridge, epoch.began_at))],
      entries: [{ type: "rackwire.epoch.resume", resourceId: "epoch", payload: { cause: epoch.cause } }],
      result: undefined,
    };
  });
  await wakeEverything(context);
}

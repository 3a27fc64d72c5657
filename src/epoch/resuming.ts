/** Ends observing, and wakes all that was waiting for that. */
import { sql } from "drizzle-orm";
import { abandonNodeWork, wakeBusyNodes } from "../baremetal/interface.ts";
import { skipObserved } from "../bridges/presence.ts";
import { bridges } from "../bridges/store.ts";
import { bridgeObject } from "../bridges/tunnel.ts";
import { changeLog } from "../changelog/store.ts";
import { adoptJobs, watchHosts } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import { change, guard } from "../db/change.ts";
import { conflict } from "../errors.ts";
import { acceptPlan } from "../network/interface.ts";
import type { Resumption } from "./plan-schema.ts";
import { closeEpoch, type Epoch, latestEpoch, OBSERVE_ENTRY } from "./store.ts";

function requireCurrent(epoch: Epoch | undefined, id: string): Epoch {
  if (epoch?.uuid === id) return epoch;
  throw conflict(
    "That is not the current epoch: something was restored or imported since. Read the plan again.",
  );
}

const importedAfter = (sequence: number) =>
  sql`exists (select 1 from ${changeLog} where sequence > ${sequence} and type = ${OBSERVE_ENTRY})`;

async function refuseIfImported({ db }: Context, sequence: number): Promise<void> {
  const [[found] = []] = await db.batch([sql`select ${importedAfter(sequence)} as imported`]);
  if (found?.imported)
    throw conflict("More was imported since the plan was read, so nothing was resumed. Read the plan again.");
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
export async function resume(context: Context, resumption: Resumption): Promise<void> {
  const { id, ovn, abandon, sequence = Number.MAX_SAFE_INTEGER } = resumption;
  const { db } = context;
  if (requireCurrent(await db.get(latestEpoch()), id).resumed_at !== null) return;
  await refuseIfImported(context, sequence);
  if (ovn) await acceptPlan(context, ovn);
  for (const node of abandon) await abandonNodeWork(context, node);
  await change(context, async () => {
    const [latest, all] = await db.read(latestEpoch(), bridges.all());
    const epoch = requireCurrent(latest, id);
    if (epoch.resumed_at !== null) return { writes: [], entries: [], result: undefined };
    await refuseIfImported(context, sequence);
    return {
      writes: [
        guard(sql`not ${importedAfter(sequence)}`),
        ...closeEpoch(epoch),
        ...all.flatMap((bridge) => skipObserved(bridge, epoch.began_at)),
      ],
      entries: [{ type: "rackwire.epoch.resume", resourceId: "epoch", payload: { cause: epoch.cause } }],
      result: undefined,
    };
  });
  await wakeEverything(context);
}

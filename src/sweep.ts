/** The periodic safety net. Nothing depends on it while every alarm fires. */
import { tendTransfers } from "./backup/tending.ts";
import { wakeQuietNodes } from "./baremetal/interface.ts";
import { someConnected } from "./bridges/store.ts";
import { bridgeObject } from "./bridges/tunnel.ts";
import { pruneEntries } from "./changelog/store.ts";
import { tendJobs, watchHosts } from "./cluster/interface.ts";
import type { Context } from "./context.ts";
import { pruneKeys } from "./idempotency/store.ts";
import { pruneRevocations } from "./identity/interface.ts";
import { continueReview, ownSession, rememberPruned, renewTallies } from "./network/interface.ts";
import { settingsQuery } from "./settings/store.ts";
import { DAY_MS } from "./time.ts";
import { tendWebhooks } from "./webhooks/interface.ts";

const MOST_PRUNED = 10_000;
/** Each has its alarm too. */
const MOST_BRIDGES = 100;

export async function sweep(context: Context): Promise<{ woken: number }> {
  const [connected, settings] = await context.db.read(someConnected(MOST_BRIDGES), settingsQuery());
  await Promise.allSettled(connected.map((uuid) => bridgeObject(context.env, uuid).review(uuid)));
  const woken = await wakeQuietNodes(context);
  const expiry = Date.now() - settings.change_log_retention_days * DAY_MS;
  await context.db.batch([
    rememberPruned(expiry, MOST_PRUNED),
    pruneEntries(expiry, MOST_PRUNED),
    pruneRevocations(),
    ...pruneKeys(MOST_PRUNED),
  ]);
  await tendTransfers(context);
  const session = await ownSession(context);
  await renewTallies(session);
  await continueReview(session);
  await tendJobs(context);
  await watchHosts(context);
  await tendWebhooks(context);
  return { woken };
}

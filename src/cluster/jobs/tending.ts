/** The queue's part of the sweep. */
import type { Context } from "../../context.ts";
import { DAY_MS } from "../../time.ts";
import { clusterObject } from "./cluster-object.ts";
import { hasUnfinishedJobs, pruneJobs } from "./store.ts";

/** As long as upstream keeps its archive. */
const RETENTION_MS = 21 * DAY_MS;

export async function tendJobs({ db, env }: Context): Promise<void> {
  await db.batch([pruneJobs(Date.now() - RETENTION_MS)]);
  if (await db.get(hasUnfinishedJobs())) await clusterObject(env).review();
}

/** Brings hosts back in line with the record, at each report and in the sweep. A host never does so by itself. */

import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { isObserving } from "../../epoch/interface.ts";
import { opcodeFor } from "../catalogue.ts";
import { readCluster } from "../config/founding.ts";
import { recordEntry } from "../conventions/record.ts";
import { submitJob } from "../jobs/cluster-object.ts";
import { fillOpcode, reasonEntry } from "../jobs/opcode.ts";
import { sampleOfNodes } from "../nodes/store.ts";
import { lineTo, sendToHost } from "./calling.ts";
import { changedHosts, fallen, lapsedMirrors, noteBoot, type Stray, strays } from "./findings.ts";
import { pruneRestarts, takeTurns, WATCHER } from "./restarts.ts";
import { recordSightings } from "./store.ts";

const EVICTION_WAIT_MS = 10_000;

function queue(context: Context, id: string, name: string, doing: string, more = {}): Promise<number> {
  const given = { instance_name: name, reason: [reasonEntry(WATCHER, `${doing} instance ${name}`)], ...more };
  return submitJob({ ...context, actor: null }, [fillOpcode(opcodeFor(id), given)]);
}

/** Not a job, which a filter or a lock could hold up. The host spares a guest that began after it was seen. */
async function evict(
  context: Context,
  { node: onNode, at, ...instance }: Stray,
  reportedAt = 0,
): Promise<void> {
  const { uuid } = instance;
  const { node } = await lineTo(context, onNode);
  const order = { id: crypto.randomUUID(), subject: uuid, waitMs: EVICTION_WAIT_MS };
  const delivery = await sendToHost(context, node, order, "guests.evict", {
    uuid,
    seenAt: Math.max(at, reportedAt),
  });
  if (delivery.status !== "done" || delivery.value.state !== "stopped") return;
  const entry = recordEntry("instance", "evict", instance);
  await change(context, async () => ({
    writes: [recordSightings(node.uuid, [delivery.value])],
    entries: [{ ...entry, payload: { ...entry.payload, node: node.name } }],
    result: undefined,
  }));
}

/** `reported` is the node that has just reported, with the report's time. */
export async function watchHosts(context: Context, reported?: { node: string; at: number }): Promise<void> {
  const { db } = context;
  if (await isObserving(db)) return;
  const reporter = reported && sql`select ${reported.node}`;
  // Every host reports each minute, so the sweep need not look at the guests of all.
  const among = reporter ?? sampleOfNodes();
  const [down, astray, changed] = await db.read(
    fallen(among, Date.now()),
    strays(among),
    changedHosts(reporter),
  );
  await Promise.all(astray.map((stray) => evict(context, stray, reported?.at)));

  if (down.length > 0) {
    const { params } = await readCluster(context);
    const due = await db.get(
      takeTurns(
        down.map(({ uuid }) => uuid),
        Date.now(),
      ),
    );
    for (const { name, state } of down.filter(({ uuid }) => due.includes(uuid))) {
      if (state === "userdown" && params.enabled_user_shutdown)
        await queue(context, "OP_INSTANCE_SHUTDOWN", name, "Cleaning up", { admin_state_source: "user" });
      else await queue(context, "OP_INSTANCE_STARTUP", name, "Restarting");
    }
  }

  for (const { node, boot } of changed) {
    const mirrored = boot === null ? [] : await db.get(lapsedMirrors(node));
    for (const { name } of mirrored)
      await queue(context, "OP_INSTANCE_ACTIVATE_DISKS", name, "Activating disks for");
    await db.batch([noteBoot(node, boot)]);
  }
  if (!reported) await db.batch([pruneRestarts()]);
}

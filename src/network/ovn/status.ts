/** How far OVN is behind the record, what a sync would do, and the operator's leave to do it. */
import { sql } from "drizzle-orm";
import { changeLog } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { conflict, notFound, unavailable } from "../../errors.ts";
import { ask, leading, standings } from "./bridges.ts";
import { amendAttachment } from "./claim.ts";
import { currentAttachment } from "./store.ts";

const NONE_ATTACHED =
  "No OVN is attached. Give a bridge an [ovn] table, or `rackwire serve` --ovn-nb and --ovn-sb.";
const NONE_CONNECTED =
  "No bridge that manages OVN answers. Check that one is running and has an [ovn] table.";
const MOST_COUNTED = 10_000;

const backlogAfter = (
  sequence: number,
): Query<{ entries: number; resources: number; since: number | null }> => ({
  statement: sql`select count(*) as entries, count(distinct resource_id) as resources, min(created_at) as since
    from (select * from ${changeLog} where sequence > ${sequence} order by sequence limit ${MOST_COUNTED})
    where type not glob 'baremetal.*' and type not glob 'identity.*'
      and (type not glob 'rackwire.*' or type glob 'rackwire.settings.*')`,
  decode: ([row]) => ({
    entries: Number(row?.entries),
    resources: Number(row?.resources),
    since: typeof row?.since === "number" ? row.since : null,
  }),
});

async function survey(context: Context) {
  const [attachment, all] = await Promise.all([context.db.get(currentAttachment()), standings(context)]);
  const database = attachment?.stop?.database ?? attachment?.database;
  return { attachment, all, leader: leading(all, database), attached: Boolean(attachment?.database) };
}

export async function syncStatus(context: Context) {
  const { attachment, all, leader, attached } = await survey(context);
  const status = leader?.status;
  // Only a bridge that writes has committed anything.
  const backlog =
    status?.state === "writing" ? await context.db.get(backlogAfter(status.sequence)) : undefined;
  const isExpected = attached || leader !== undefined;
  return {
    attached,
    state: status?.state ?? (isExpected ? "disconnected" : "detached"),
    problem: status ? status.problem : isExpected ? NONE_CONNECTED : NONE_ATTACHED,
    database: status?.database ?? attachment?.database ?? null,
    schema_version: status?.schemaVersion ?? null,
    bridge: leader?.bridge.name ?? null,
    lag: backlog
      ? { entries: backlog.entries, seconds: Math.max(0, Date.now() - (backlog.since ?? Infinity)) / 1000 }
      : null,
    pending_changes: backlog?.resources ?? null,
    // With no connection there is nothing to compare the record with.
    pending_rows: status?.database ? status.pendingRows : null,
    warnings: status?.warnings ?? [],
    repairs: status?.repairs ?? null,
    last_repairs: (status?.lastRepairs ?? []).map((each) => ({
      ...each,
      at: new Date(each.at).toISOString(),
    })),
    bridges: all.map(({ bridge, status: own }) => ({
      name: bridge.name,
      state: own?.state ?? "disconnected",
      database: own?.database ?? null,
      problem: own?.problem ?? null,
    })),
  };
}

export async function syncPlan(context: Context, limit: number, bridgeName?: string) {
  const { all, leader, attached } = await survey(context);
  const chosen = bridgeName === undefined ? leader : all.find(({ bridge }) => bridge.name === bridgeName);
  if (!chosen && bridgeName !== undefined)
    throw notFound(`No connected bridge ${bridgeName} manages an OVN.`);
  if (!chosen && !attached) throw notFound(NONE_ATTACHED);
  if (!chosen?.status) throw unavailable(NONE_CONNECTED);
  const plan = await ask(context, chosen.bridge, "ovn.plan", { limit });
  return { bridge: chosen.bridge.name, database: chosen.status.database, ...plan };
}

/** What the operator saw in the plan, and agrees to. */
export interface Consent {
  database: string;
  updates: number;
  deletes: number;
}

function requireWithin(consent: Consent, { updates, deletes }: Omit<Consent, "database">): void {
  if (updates > consent.updates || deletes > consent.deletes)
    throw conflict(`The plan now has ${updates} updates and ${deletes} deletes. Read it again.`);
}

export function acceptStop(context: Context, consent: Consent): Promise<void> {
  return change(context, async () => {
    const attachment = await context.db.get(currentAttachment());
    if (!attachment?.stop) {
      throw attachment?.database
        ? conflict("OVN is not stopped, so there is nothing to accept.")
        : notFound(NONE_ATTACHED);
    }
    const { database, mark } = attachment.stop;
    const plan = await syncPlan(context, 0);
    if (consent.database !== database || plan.database !== database)
      throw conflict(
        `The OVN that is stopped is ${database}. Check that its bridge is connected, and read its plan.`,
      );
    requireWithin(consent, plan);
    return amendAttachment(
      attachment,
      { accepted: { database, mark } },
      "accept",
      { database, mark },
      undefined,
    );
  });
}

/** For the end of an epoch, where OVN may or may not be stopped. Either way, the plan must not have grown. */
export async function acceptPlan(context: Context, consent: Consent): Promise<void> {
  const attachment = await context.db.get(currentAttachment());
  if (attachment?.stop?.database === consent.database) return acceptStop(context, consent);
  requireWithin(consent, await syncPlan(context, 0));
}

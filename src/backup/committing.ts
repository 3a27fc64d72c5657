/** A restore's second half: one batch replaces the record and begins observing. Older log entries follow it. */
import { type SQL, sql } from "drizzle-orm";
import { bridges } from "../bridges/store.ts";
import { bridgeObject } from "../bridges/tunnel.ts";
import { appendEntries, changeLog } from "../changelog/store.ts";
import { adoptJobs } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import { guard } from "../db/change.ts";
import { beginObserving } from "../epoch/interface.ts";
import { epochs } from "../epoch/store.ts";
import { conflict } from "../errors.ts";
import { findProblems, requireStaged } from "./checking.ts";
import { guardAll, requireEmpty, stillEmpty } from "./emptiness.ts";
import {
  type Listed,
  LOG_TABLE,
  type Manifest,
  type RestoreEnding,
  type RestoreReport,
} from "./format-schema.ts";
import { causeOf } from "./staging.ts";
import { scratch, transfers } from "./store.ts";
import { columnList, coveredTables, numberQuery } from "./tables.ts";
import { discard, isCommitted, touch } from "./transfers.ts";

/** The log can be far larger than the record, and D1 gives a batch 30 s. */
const ENTRIES_AT_ONCE = 10_000;
const BATCHES_A_CALL = 20;
const IS_ADMIN = sql`name = 'admin' and domain_id = 'default'`;

const copy = (id: string, { name, columns }: Listed, which = sql`true`): SQL =>
  sql`insert into ${sql.identifier(name)} (${columnList(columns)})
    select ${columnList(columns)} from ${scratch(id, name)} where ${which} order by rowid`;

/** The newest that are left, so that the log grows backwards and never has a hole. */
function moveEntries(id: string, log: Listed): SQL[] {
  const staged = scratch(id, LOG_TABLE);
  const next = sql`rowid < (select min(rowid) from ${staged}) + ${ENTRIES_AT_ONCE}`;
  return [copy(id, log, next), sql`delete from ${staged} where ${next}`];
}

/** What belongs to this instance and not to the record: who may dial in now, and which admin resets are spent. */
async function planAccess({ db }: Context, keepAdminPassword: boolean) {
  const [own = [], resets = [], [admin] = []] = await db.batch([
    sql`select uuid, name, token_hash from ${bridges.table}`,
    sql`select label from identity_seeds where label glob 'reset *'`,
    sql`select password_hash from users where ${IS_ADMIN}`,
  ]);
  if (keepAdminPassword && !admin)
    throw conflict("This instance has no user admin, whose password could be kept.");
  return {
    replaced: own.map(({ uuid }) => String(uuid)),
    writes: [
      sql`update ${bridges.table} set token_hash = own.value ->> 'token_hash'
        from json_each(${JSON.stringify(own)}) as own where name = own.value ->> 'name'`,
      sql`insert or ignore into identity_seeds select value ->> 'label' from json_each(${JSON.stringify(resets)})`,
      ...(keepAdminPassword
        ? [sql`update users set password_hash = ${admin?.password_hash} where ${IS_ADMIN}`]
        : []),
    ],
  };
}

async function requireAdmin({ db }: Context, id: string, { tables }: Manifest): Promise<void> {
  const hasUsers = tables.some(({ name, rows }) => name === "users" && rows > 0);
  if (
    hasUsers &&
    (await db.get(numberQuery(sql`select count(*) from ${scratch(id, "users")} where ${IS_ADMIN}`)))
  )
    return;
  throw conflict(
    "The backup has no user admin, whose password could be kept, so nothing was changed. Restore without --keep-admin-password.",
  );
}

function replacement(context: Context, id: string, manifest: Manifest): SQL[] {
  const order = [...coveredTables().keys()];
  const filled = order.flatMap((name) =>
    manifest.tables.filter((table) => table.name === name && table.rows > 0),
  );
  const cause = causeOf(manifest);
  const { writes, entries } = beginObserving(cause);
  const counted = ({ name, rows }: Listed) => (name === LOG_TABLE ? Math.min(rows, ENTRIES_AT_ONCE) : rows);
  return [
    ...order.toReversed().map((name) => sql`delete from ${sql.identifier(name)}`),
    ...filled.flatMap((table) => (table.name === LOG_TABLE ? moveEntries(id, table) : [copy(id, table)])),
    ...guardAll(
      filled.map((table) => sql`(select count(*) from ${sql.identifier(table.name)}) = ${counted(table)}`),
    ),
    // Their clocks, and so all deadlines, stand still from the backup on.
    sql`update ${bridges.table} set connected = 0, disconnected_at = ${Date.parse(manifest.taken_at)} where connected`,
    // A backup of an instance that was observing has an epoch that is still open.
    sql`update ${epochs} set uuid = ${crypto.randomUUID()}, cause = ${cause} where resumed_at is null`,
    ...writes,
    appendEntries(context, null, entries),
  ];
}

async function commit(context: Context, manifest: Manifest, ending: RestoreEnding): Promise<void> {
  const { id } = ending;
  await requireStaged(context, id, manifest, ending.blobs);
  if (ending.keep_admin_password) await requireAdmin(context, id, manifest);
  const access = await planAccess(context, ending.keep_admin_password);
  try {
    await context.db.batch([
      sql`update ${transfers} set sequence = (select coalesce(max(sequence), 0) from ${changeLog})
        where id = ${id} and sequence is null and manifest is not null`,
      guard(sql`changes() = 1`),
      ...stillEmpty(),
      ...replacement(context, id, manifest),
      ...access.writes,
    ]);
  } catch (error) {
    // The batch may have been a repeat of one that did commit.
    if (!isCommitted(await touch(context, "restore", id))) {
      const [refusal] =
        /\w[A-Z ]+constraint failed[^:]*(: [\w., ]+)?|datatype mismatch/.exec(String(error)) ?? [];
      if (!refusal) throw error;
      await requireEmpty(context);
      throw conflict(`The backup's rows do not hold together (${refusal}), so nothing was changed.`);
    }
  }
  await Promise.allSettled([
    ...access.replaced.map((uuid) => bridgeObject(context.env, uuid).redial()),
    adoptJobs(context),
  ]);
}

/** True once all of the log is in. */
export async function continueLog({ db }: Context, id: string, manifest: Manifest): Promise<boolean> {
  const log = manifest.tables.find(({ name, rows }) => name === LOG_TABLE && rows > 0);
  if (!log) return true;
  const left = numberQuery(sql`select exists (select 1 from ${scratch(id, LOG_TABLE)})`);
  for (let batch = 0; batch < BATCHES_A_CALL; batch++) {
    if (!(await db.get(left))) return true;
    await db.batch(moveEntries(id, log));
  }
  return false;
}

export async function finishRestore(context: Context, ending: RestoreEnding): Promise<RestoreReport> {
  const transfer = await touch(context, "restore", ending.id);
  const { id, manifest } = transfer;
  if (!isCommitted(transfer)) await commit(context, manifest, ending);
  const done = await continueLog(context, id, manifest);
  const problems = done ? await findProblems(context, id) : [];
  if (done) await discard(context, await touch(context, "restore", id));
  return {
    done,
    rows: manifest.tables.reduce((sum, { rows }) => sum + rows, 0),
    blobs: ending.blobs,
    problems,
  };
}

/** Plans a change over any number of collections, and commits it as one guarded batch. */
import { and, type SQL, sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { change, guard, type Plan } from "../../db/change.ts";
import type { RawRow } from "../../db/database.ts";
import { ApiError, interrupted } from "../../errors.ts";
import { type JsonObject, sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import type { Resource } from "../../resources/resource.ts";
import { toStored } from "../../resources/table.ts";
import { wouldExceed } from "../quotas/usage.ts";
import type { QuotaName } from "../settings-schema.ts";
import type { Batch, Collection, Session, Stored } from "./definition.ts";
import { fault } from "./errors.ts";
import { column, findAll, visibleTo } from "./reading.ts";
import { plainView } from "./view.ts";

/** A row that is not stored yet. */
export function newRow<Row extends Stored>(session: Session, of: Collection<Row>, given: JsonObject): Row {
  const now = Date.now();
  const row = session.registry.shapeOf(of).decode({});
  Object.assign(row, {
    uuid: crypto.randomUUID(),
    revision: of.firstRevision ?? 0,
    created_at: now,
    updated_at: now,
  });
  for (const [name, value] of Object.entries(given)) if (value !== undefined) row[name] = value;
  // These are the fields from which the collection's row type was made.
  return row as Row;
}

const BOOKKEEPING = ["revision", "updated_at"];

/** A port's machine or guest, or the port of a floating IP, a trunk or a forwarding. */
const belongsTo = (row: JsonObject): string | undefined =>
  [row.vnic_type === "baremetal" ? row.host_id : row.device_id, row.port_id, row.internal_port_id].find(
    (id): id is string => typeof id === "string" && id !== "",
  );

class Draft implements Batch {
  readonly session: Session;
  /** Their guards come before every write, so that they all judge the record as it was read. */
  readonly #reliedOn: SQL[] = [];
  readonly #refusals: { condition: SQL; error: () => ApiError }[] = [];
  readonly #duplicates = new Map<string, () => ApiError>();
  readonly #writes: SQL[] = [];
  readonly #entries: Entry[] = [];
  readonly #touched = new Map<Collection, Set<string>>();
  readonly #told = new Map<
    string,
    { relatedId?: string | undefined; attributes: JsonObject; previous: JsonObject }
  >();
  readonly #written = new Set<string>();
  readonly #referenced = new Map<Collection, Map<string, Stored>>();
  /** The revisions that a guard holds already. */
  readonly #guarded = new Map<string, number>();

  constructor(session: Session) {
    this.session = session;
  }

  async create<Row extends Stored>(of: Collection<Row>, givens: Partial<Row>[]): Promise<Row[]> {
    if (givens.length === 0) return [];
    const { hooks } = this.session.registry.shapeOf(of);
    const items = givens.map((given) => ({ given, row: newRow(this.session, of, given) }));
    for (const each of hooks) await each.beforeCreate?.(this, items);
    const rows = items.map(({ row }) => row);
    this.write(...of.resource.insertAll(rows.map((row) => ({ created_at: null, updated_at: null, ...row }))));
    this.#record(of, "create", rows);
    for (const each of hooks) await each.afterCreate?.(this, items);
    return rows;
  }

  async update<Row extends Stored>(of: Collection<Row>, before: Row, given: Partial<Row>): Promise<Row> {
    const { hooks, fields } = this.session.registry.shapeOf(of);
    const item = { before, given, row: { ...before, ...given } };
    this.unchanged(of, [before]);
    const planned = this.#writes.length;
    for (const each of hooks) await each.beforeUpdate?.(this, item);
    const differs = (name: string) => !sameJson(before[name], item.row[name]);
    const write = () => {
      Object.assign(item.row, { revision: before.revision + 1, updated_at: Date.now() });
      const assignments = of.resource.entries
        .filter(([name, field]) => !field.virtual && differs(name))
        .map(([name, field]) => sql`${sql.identifier(name)} = ${toStored(field, item.row[name])}`);
      this.write(
        sql`update ${of.resource.table} set ${sql.join(assignments, sql`, `)} where uuid = ${before.uuid}`,
      );
      const changed = [...fields.keys()].filter((name) => !BOOKKEEPING.includes(name) && differs(name));
      const previous = Object.fromEntries(changed.map((name) => [name, before[name]]));
      this.#record(of, "update", [item.row], { previous });
    };
    const isChanged = of.resource.storedNames.some(differs);
    if (isChanged) write();
    for (const each of hooks) await each.afterUpdate?.(this, item);
    // As upstream, an update that changes nothing, here or in a child, keeps its revision.
    if (!isChanged && this.#writes.length > planned) write();
    return item.row;
  }

  async remove<Row extends Stored>(of: Collection<Row>, wanted: Row[]): Promise<void> {
    if (wanted.length === 0) return;
    const { hooks } = this.session.registry.shapeOf(of);
    this.unchanged(of, wanted);
    for (const each of [...hooks].reverse()) await each.beforeDelete?.(this, wanted);
    this.write(
      sql`delete from ${of.resource.table} where ${isAmong(
        sql`uuid`,
        wanted.map((row) => row.uuid),
      )}`,
    );
    this.#record(of, "delete", wanted);
    for (const each of hooks) await each.afterDelete?.(this, wanted);
  }

  async reference<Row extends Stored>(of: Collection<Row>, ids: string[]): Promise<Map<string, Row>> {
    const known = this.#referenced.get(of) ?? new Map<string, Stored>();
    const found = await findAll(
      this.session,
      of,
      ids.filter((id) => !known.has(id)),
    );
    const where = and(isAmong(column(of, "uuid"), [...found.keys()]), visibleTo(this.session, of));
    if (found.size > 0) this.#guardCount(of.resource, where, found.size);
    for (const [id, row] of found) known.set(id, row);
    this.#referenced.set(of, known);
    // `findAll` has thrown for any that is missing, and only this collection's rows are filed under it.
    return new Map(ids.map((id) => [id, known.get(id) as Row]));
  }

  referenced(of: Collection, id: string): Stored | undefined {
    return this.#referenced.get(of)?.get(id);
  }

  touch(of: Collection, ids: string[]): void {
    this.#touched.set(of, new Set([...(this.#touched.get(of) ?? []), ...ids]));
  }

  tell(row: Stored, attributes: JsonObject, previous: JsonObject): void {
    this.#told.set(row.uuid, { relatedId: belongsTo(row), attributes, previous });
  }

  unchanged(of: Collection, rows: Stored[]): void {
    // The guard would find no trace of what this very batch has done to a row.
    const unwritten = rows.filter((row) => !this.#written.has(row.uuid));
    const read = unwritten.filter((row) => this.#guarded.get(row.uuid) !== row.revision);
    for (const row of read) this.#guarded.set(row.uuid, row.revision);
    const pairs = [...new Map(read.map((row) => [row.uuid, row.revision]))];
    const [first] = pairs;
    if (!first) return;
    const where =
      pairs.length === 1
        ? sql`(uuid, revision) = ${first}`
        : sql`(uuid, revision) in (select value ->> 0, value ->> 1 from json_each(${JSON.stringify(pairs)}))`;
    this.#guardCount(of.resource, where, pairs.length);
  }

  relyOn(condition: SQL): void {
    this.#reliedOn.push(condition);
  }

  refuseIf(condition: SQL, error: () => ApiError): void {
    this.#refusals.push({ condition, error });
  }

  withinQuota(name: QuotaName, projects: string[]): void {
    this.refuseIf(wouldExceed(this.session, name, projects), () =>
      fault(409, "OverQuota", `Quota exceeded for resources: ['${name}'].`),
    );
  }

  onDuplicate(indexed: string, error: () => ApiError): void {
    this.#duplicates.set(indexed, error);
  }

  write(...statements: SQL[]): void {
    this.#writes.push(...statements);
  }

  log(...entries: Entry[]): void {
    for (const entry of entries) this.#entries.push(entry);
  }

  /** Guards hold the refusals too, so a first attempt that writes leaves it to them, and saves a round trip. */
  async finish<Result>(result: Result, isFirstAttempt: boolean): Promise<Plan<Result>> {
    if (!isFirstAttempt || this.#writes.length === 0) await this.checkRefusals();
    for (const [of, ids] of this.#touched)
      await this.#bump(
        of,
        [...ids].filter((id) => !this.#written.has(id)),
      );
    if (this.#writes.length === 0 && this.#entries.length === 0) return { writes: [], entries: [], result };
    const refusals = this.#refusals.map(({ condition }) => guard(sql`(${condition}) is not true`));
    return {
      writes: [...this.#reliedOn.map(guard), ...refusals, ...this.#writes],
      entries: this.#entries,
      result,
      nudges: true,
      // A touched row has no entry only if it was deleted after it was read.
      isOvertaken: this.#entries.length === 0 && this.#touched.size > 0,
      onDuplicate: (columns) => [...this.#duplicates].find(([indexed]) => columns.includes(indexed))?.[1](),
    };
  }

  async checkRefusals(): Promise<void> {
    if (this.#refusals.length === 0) return;
    const found = await this.session.db.batch(
      this.#refusals.map(({ condition }) => sql`select 1 where ${condition}`),
    );
    const refusal = this.#refusals.find((_, index) => found[index]?.length);
    if (refusal) throw refusal.error();
  }

  /** Whether a rival has changed something since it was read, so that later reads may not fit with it. */
  async isOutdated(): Promise<boolean> {
    if (this.#reliedOn.length === 0) return false;
    const broken = await this.session.db.batch(
      this.#reliedOn.map((condition) => sql`select 1 where (${condition}) is not true`),
    );
    return broken.some((rows) => rows.length > 0);
  }

  async #ownersOf(of: Collection, ids: string[]): Promise<RawRow[]> {
    const { table, storedNames } = of.resource;
    const known = ids.flatMap((id) => this.referenced(of, id) ?? []);
    if (known.length === ids.length) return known;
    const columns = storedNames.includes("project_id") ? sql`uuid, project_id` : sql`uuid`;
    const [rows = []] = await this.session.db.batch([
      sql`select ${columns} from ${table} where ${isAmong(sql`uuid`, ids)}`,
    ]);
    return rows;
  }

  async #bump(of: Collection, ids: string[]): Promise<void> {
    const { resource, member } = of;
    const which = isAmong(sql`uuid`, ids);
    const rows = await this.#ownersOf(of, ids);
    if (rows.length === 0) return;
    this.write(
      sql`update ${resource.table} set revision = revision + 1, updated_at = ${Date.now()} where ${which}`,
    );
    for (const { uuid: id, project_id: project } of rows) {
      this.#written.add(String(id));
      const told = this.#told.get(String(id));
      this.log({
        type: `${member}.update.end`,
        resourceId: String(id),
        relatedId: told?.relatedId,
        projects: [String(project ?? "")],
        payload: { [member]: { id, ...told?.attributes }, previous: told?.previous },
      });
    }
  }

  #guardCount({ table }: Resource, where: SQL | undefined, count: number): void {
    this.relyOn(sql`(select count(*) from ${table} where ${where}) = ${count}`);
  }

  #record(
    of: Collection,
    event: "create" | "update" | "delete",
    rows: Stored[],
    more: { previous?: JsonObject } = {},
  ): void {
    for (const row of rows) {
      this.#written.add(row.uuid);
      const payload = { [of.member]: plainView(this.session, of, row, "stored"), ...more };
      this.log({
        type: `${of.member}.${event}.end`,
        resourceId: row.uuid,
        relatedId: belongsTo(row) ?? (more.previous && belongsTo({ ...row, ...more.previous })),
        projects: [row.project_id, row["ext_parent:project_id"]].filter((each) => typeof each === "string"),
        payload: event === "delete" ? { [`${of.member}_id`]: row.uuid, ...payload } : payload,
      });
    }
  }
}

/** Enough for one more attempt at any change, and for its answer. */
const SPARE_STATEMENTS = 200;

/** One attempt's plan, for a caller that makes it part of a change of its own. */
export async function planBatch<Result>(
  session: Session,
  plan: (batch: Batch) => Promise<Result>,
  isFirstAttempt = false,
): Promise<Plan<Result>> {
  if (session.db.remaining < SPARE_STATEMENTS)
    throw interrupted("Other changes kept overtaking this one. Try again.");
  const draft = new Draft(session);
  try {
    return await draft.finish(await plan(draft), isFirstAttempt);
  } catch (error) {
    // A refusal stands only if it was true of one state of the record.
    const isRefusal = error instanceof ApiError && error.status < 500;
    if (isRefusal && (await draft.isOutdated())) return planBatch(session, plan);
    throw error;
  }
}

/**
 * Commits what `plan` puts into the batch, and returns its result. `plan` may run several times.
 *
 * @example
 * await transact(session, async (batch) => batch.remove(networkCollection, [await find(session, networkCollection, id)]));
 */
export const transact = <Result>(
  session: Session,
  plan: (batch: Batch) => Promise<Result>,
): Promise<Result> => change(session, (attempt) => planBatch(session, plan, attempt === 1));

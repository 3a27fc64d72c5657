/** Imports the objects that are each one row: reads them, compares them with what is stored, and plans the difference. */
import { type SQL, sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { checkRowSize } from "../../db/database.ts";
import type { Env } from "../../env.ts";
import { conflict } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import {
  type BatchPlan,
  type BatchPlanner,
  type Dropped,
  type Outcome,
  skippedFor,
} from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import type { Row } from "../conventions/collection.ts";
import { toUuid } from "../conventions/scalars.ts";
import { rowEntry } from "../notifications.ts";
import { Holders } from "./holders.ts";
import { withoutMasks } from "./masks.ts";
import { Parents } from "./parents.ts";
import { type Form, readRow, textOf } from "./reading.ts";
import { isAsImported, STAMP } from "./stamp.ts";

/** One object, while it is being planned. */
export interface Arrival<Own extends Fields> {
  call: Call;
  parents: Parents;
  row: Row<Own>;
  stored: Row<Own> | undefined;
  dropped: Dropped[];
  remark?: string;
  /** Whose it is, for the change log. */
  projects: (string | null)[];
  /** They count only if the row is written. */
  writes: SQL[];
  entries: Entry[];
}

/** A document that is stored masked, with its secrets sealed beside it. */
interface Sealed<Own extends Fields> {
  field: keyof Own & string;
  reveal(env: Env, row: Row<Own>): Promise<unknown>;
  conceal(env: Env, row: Row<Own>): Promise<Partial<Row<Own>>>;
}

export interface RowKind<Own extends Fields> extends Form<Own> {
  /** As in the change log's types. */
  subject: string;
  /** The sets of columns that no two rows share, besides the UUID. */
  unique?: (keyof Own & string)[][];
  sealed?: Sealed<Own>[];
  /** Refuses a document before it is read. */
  screen?(document: JsonObject): void;
  /** Refuses or completes the row. */
  admit?(arrival: Arrival<Own>): void | Promise<void>;
  /** Sees the row as it is about to be written. */
  store?(arrival: Arrival<Own>): void | Promise<void>;
  entry?(action: "create" | "update", row: Row<Own>, changed: string[]): Entry;
  /** What the report should say of the rows that were carried. */
  notes?(call: Call, rows: Row<Own>[]): Promise<string[]>;
}

/** The source touches a node's `updated_at` whenever it looks at the machine. */
const BOOKKEEPING = ["revision", "created_at", "updated_at"];

/** Leaves the row with no mask in it. Returns the stored row in the same form, to compare it with. */
async function unseal<Own extends Fields>(kind: RowKind<Own>, arrival: Arrival<Own>) {
  const { call, row, stored, dropped } = arrival;
  const open: JsonObject = {};
  for (const { field, reveal } of kind.sealed ?? []) {
    open[field] = stored && (await reveal(call.env, stored));
    Object.assign(row, { [field]: withoutMasks(field, row[field], open[field], dropped) });
  }
  return stored && { ...stored, ...open };
}

function differences<Own extends Fields>({ resource }: RowKind<Own>, before: Row<Own>, row: Row<Own>) {
  return resource.changed(before, row).filter((name) => resource.field(name) && !BOOKKEEPING.includes(name));
}

function writesFor<Own extends Fields>({ resource }: RowKind<Own>, { row, stored }: Arrival<Own>): SQL[] {
  if (!stored) return [resource.insert(row)];
  const { uuid }: JsonObject = row;
  return [
    ...resource.update(stored, row).writes,
    sql`update ${resource.table} set revision = ${row.revision}, updated_at = ${row.updated_at} where uuid = ${uuid}`,
  ];
}

async function planRow<Own extends Fields>(
  kind: RowKind<Own>,
  arrival: Arrival<Own>,
  holders: Holders,
  plan: BatchPlan,
): Promise<Pick<Outcome, "outcome" | "reason" | "dropped">> {
  const { call, row, stored, dropped } = arrival;
  const before = await unseal(kind, arrival);
  await kind.admit?.(arrival);
  const changed = before ? differences(kind, before, row) : [];
  if (stored && changed.length === 0) return { outcome: "unchanged", dropped };
  if (stored && !isAsImported(stored))
    return { outcome: "kept", reason: `It was changed in Rackwire, and differs in ${changed.join(", ")}.` };

  holders.require(row);
  for (const { conceal } of kind.sealed ?? []) Object.assign(row, await conceal(call.env, row));
  Object.assign(row, { revision: (stored?.revision ?? 0) + STAMP });
  checkRowSize([JSON.stringify(row)]);
  await kind.store?.(arrival);
  const action = stored ? "update" : "create";
  plan.writes.push(...arrival.writes, ...writesFor(kind, arrival));
  plan.entries.push(
    kind.entry?.(action, row, changed) ??
      rowEntry(kind.subject, action, kind.resource, row, arrival.projects),
    ...arrival.entries,
  );
  holders.move(stored, row);
  arrival.parents.add(kind.subject, row);
  return { outcome: `${action}d`, ...(arrival.remark && { reason: arrival.remark }), dropped };
}

const labelOf = ({ uuid, name, address }: JsonObject): Pick<Outcome, "id" | "name"> => ({
  id: textOf(uuid),
  name: textOf(name ?? address) || null,
});

export const rowPlanner =
  <Own extends Fields>(kind: RowKind<Own>): BatchPlanner =>
  async (call, { items, planned }) => {
    const { resource } = kind;
    const read = items.map((item) => {
      const dropped: Dropped[] = [];
      try {
        kind.screen?.(item);
        return { label: labelOf(item), row: readRow(kind, item, dropped), dropped };
      } catch (error) {
        return skippedFor(error, labelOf(item));
      }
    });
    const ids = items.flatMap(({ uuid }) => toUuid(textOf(uuid)) ?? []);
    const holders = new Holders({ ...kind, table: resource.table }, planned);
    const [all, parents] = await Promise.all([
      call.db.get(resource.all(isAmong(sql`uuid`, ids))),
      Parents.read(call.db, planned, items),
      holders.read(
        call.db,
        read.flatMap((each) => ("row" in each ? [each.row] : [])),
      ),
    ]);
    const uuidOf = ({ uuid }: JsonObject) => uuid;

    const plan: BatchPlan = { outcomes: [], writes: [], entries: [] };
    const carried: Row<Own>[] = [];
    for (const each of read) {
      if (!("row" in each)) {
        plan.outcomes.push(each);
        continue;
      }
      const { label, row, dropped } = each;
      const stored = all.find((other) => uuidOf(other) === uuidOf(row));
      try {
        if (carried.some((other) => uuidOf(other) === uuidOf(row)))
          throw conflict("The source lists it twice.");
        const arrival = { call, parents, row, stored, dropped, projects: [], writes: [], entries: [] };
        plan.outcomes.push({ ...label, ...(await planRow(kind, arrival, holders, plan)) });
        carried.push(row);
      } catch (error) {
        plan.outcomes.push(skippedFor(error, label));
      }
    }
    return { ...plan, notes: (await kind.notes?.(call, carried)) ?? [] };
  };

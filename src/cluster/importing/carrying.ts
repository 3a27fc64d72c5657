/** What every kind of Ganeti's objects goes through: it is checked, and then created, brought up to date or left. */
import { type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { isObserving } from "../../epoch/interface.ts";
import { ApiError } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { Batch, BatchPlan, Dropped, Outcome } from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import { OpError, wrongInput } from "../conventions/errors.ts";
import { type Changes, type Named, together } from "../conventions/record.ts";
import { checkTags } from "../tags/opcodes.ts";
import type { RecordDocument } from "./document-schema.ts";

export type Carried = Changes & Pick<Outcome, "outcome" | "reason">;

/** The message of a refusal, without the value that was refused: `kvm_extra` may hold a secret. */
function reasonOf(error: unknown): string {
  if (!(error instanceof OpError || (error instanceof ApiError && error.status < 500))) throw error;
  return error.message.replace(/^Parameter '\w+' fails syntax check: | \(current value: .*/gs, "");
}

export function parsed<Output>(
  schema: v.GenericSchema<unknown, Output>,
  given: unknown,
  prefix = "",
): Output {
  const { success, output, issues } = v.safeParse(schema, given, { abortEarly: true });
  if (success) return output;
  throw wrongInput(
    `Its ${prefix}${v.getDotPath(issues[0]) ?? "value"} is missing, or is not one that Rackwire takes.`,
  );
}

/** The parts of one object that are left behind. */
export class Losses {
  readonly dropped: Dropped[] = [];

  /** Undefined if the API's own check refuses it. */
  attempt<Value>(field: string, check: () => Value): Value | undefined {
    try {
      return check();
    } catch (error) {
      this.dropped.push({ field, reason: reasonOf(error) });
      return undefined;
    }
  }

  /** Each parameter is checked alone, so that one that Rackwire lacks does not take the others with it. */
  each<Values extends object>(field: string, given: JsonObject, check: (one: JsonObject) => Values): Values {
    const kept = Object.entries(given).map(([name, value]) =>
      this.attempt(`${field}.${name}`, () => check({ [name]: value })),
    );
    return Object.assign({}, ...kept);
  }

  /** Ganeti counts seconds, and its serial numbers begin at 1. */
  record({ uuid, name, tags, serial_no, ctime, mtime }: RecordDocument) {
    const isFit = (tag: string) => this.attempt(`the tag ${tag}`, () => checkTags([tag]) ?? true);
    const kept = [...new Set(tags)].filter(isFit);
    checkTags(kept);
    const [created_at, updated_at] = [Math.round(ctime * 1000), Math.round(mtime * 1000)];
    return { uuid, name, tags: kept, revision: serial_no - 1, created_at, updated_at };
  }
}

export type Stamped = Named & { created_at: number | null; updated_at: number | null };

interface Stored<Row> {
  table: { getSQL(): SQL };
  changed(before: Row, after: Row): string[];
}

/** After an ordinary update, which has raised the serial number and the time by itself. */
const restamp = ({ table }: Pick<Stored<unknown>, "table">, { uuid, revision, updated_at }: Stamped): SQL =>
  sql`update ${table} set revision = ${revision}, updated_at = ${updated_at} where uuid = ${uuid}`;

const STAMPS = ["revision", "created_at", "updated_at"];

/** For what an earlier import has carried. Ganeti's word counts until Rackwire acts, or has a later one. */
export function refreshed<Row extends Stamped>(
  resource: Stored<Row>,
  [stored, row]: [Row, Row],
  isOpen: boolean,
  save: () => Changes,
): Carried {
  const changed = resource.changed(stored, row);
  const differing = changed.filter((name) => !STAMPS.includes(name));
  if (changed.length > 0 && isOpen && Number(row.updated_at) >= Number(stored.updated_at))
    return { ...together(save(), { writes: [restamp(resource, row)] }), outcome: "updated" };
  if (differing.length === 0) return { outcome: "unchanged" };
  const cause = isOpen ? "It was changed in Rackwire later than in Ganeti" : "Rackwire has taken it over";
  return { outcome: "kept", reason: `${cause}. They differ in ${differing.join(", ")}.` };
}

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

/** `isOpen` says that Rackwire only observes. A refusal skips one item, and leaves the others. */
export async function carryEach<Document>(
  { db }: Call,
  { items }: Batch,
  schema: v.GenericSchema<unknown, Document>,
  carry: (document: Document, losses: Losses, isOpen: boolean) => Carried | Promise<Carried>,
): Promise<BatchPlan> {
  const isOpen = await isObserving(db);
  const outcomes: Outcome[] = [];
  const changes: Changes[] = [];
  for (const item of items) {
    const named = { id: textOf(item.uuid) ?? "?", name: textOf(item.name) };
    const losses = new Losses();
    try {
      const { outcome, reason, ...own } = await carry(parsed(schema, item), losses, isOpen);
      outcomes.push({ ...named, outcome, reason, dropped: losses.dropped });
      changes.push(own);
    } catch (error) {
      outcomes.push({ ...named, outcome: "skipped", reason: reasonOf(error) });
    }
  }
  const { writes, entries } = together(...changes);
  return { outcomes, writes, entries };
}

import { sql } from "drizzle-orm";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { choice, flag, integer, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { strictInteger, string, uuid } from "../conventions/scalars.ts";
import { type Action, action, type Condition, condition } from "./operations-schema.ts";

const priority = v.pipe(
  strictInteger,
  v.check(
    (value) => value >= 0 && value <= 9999,
    "Priority must be between 0 and 9999 for user-defined rules.",
  ),
);

export const inspectionRules = new Resource({
  table: "inspection_rules",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    description: optionalText({ input: string(255), summary: true }),
    priority: integer({ input: priority, neverNull: true, summary: true }),
    phase: choice("main", { input: v.picklist(["main"]), filter: 1, neverNull: true, summary: true }),
    sensitive: flag(false, { input: v.boolean() }),
    conditions: json<Condition[]>([], { input: v.array(condition), neverNull: true }),
    actions: json<Action[]>([], {
      input: v.pipe(v.array(action), v.nonEmpty("expected at least one action")),
      required: true,
    }),
    /** A sensitive rule's conditions and actions, sealed. Their own columns are then empty. */
    secrets: optionalText({ internal: true }),
  },
});

export type InspectionRule = RowOf<typeof inspectionRules>;

/** The oldest rules, without their conditions and actions, which can be large. */
export const ruleOutlines = (limit: number): Query<InspectionRule[]> => ({
  ...inspectionRules.all(),
  statement: sql`select uuid, revision, description, priority, phase, sensitive
    from ${inspectionRules.table} order by id limit ${limit}`,
});

/** In characters, with an allowance for each rule's other fields. */
export const sizeOfRules: Query<number> = {
  statement: sql`select total(length(conditions) + length(actions) + coalesce(length(secrets), 0) + 1000) as size
    from ${inspectionRules.table}`,
  decode: ([row]) => Number(row?.size),
};

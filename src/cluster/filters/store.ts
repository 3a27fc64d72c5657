import { eq, sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import { integer, json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import type { Reason } from "../jobs/stored-work.ts";

export const SUBJECTS = ["jobid", "opcode", "reason"] as const;
export const PLAIN_ACTIONS = ["ACCEPT", "PAUSE", "REJECT", "CONTINUE"] as const;

/** The expression is in the filter language of queries. */
export type Predicate = [subject: (typeof SUBJECTS)[number], expression: unknown];
export type Action = (typeof PLAIN_ACTIONS)[number] | ["RATE_LIMIT", number];

export const filterRules = new Resource({
  table: "cluster_filters",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    /** The highest job id when the rule was last written. */
    watermark: integer(),
    priority: integer(),
    predicates: json<Predicate[]>([]),
    action: json<Action>("CONTINUE"),
    reason_trail: json<Reason[]>([]),
  },
});

export type Rule = RowOf<typeof filterRules>;

export const ruleWithUuid = (uuid: string) => filterRules.one(eq(filterRules.table.uuid, uuid.toLowerCase()));

/** In the order in which they are tried. */
export const orderedRules = (): Query<Rule[]> => ({
  statement: sql`select * from ${filterRules.table} order by priority, watermark, uuid`,
  decode: (rows) => rows.map((row) => filterRules.decode(row)),
});

export const showRule = ({ watermark, priority, predicates, action, reason_trail, uuid }: Rule) => ({
  watermark,
  priority,
  predicates,
  action,
  reason_trail,
  uuid,
});

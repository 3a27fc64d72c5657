import { integer, sqliteTable } from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import type { JsonObject } from "../../json.ts";
import { flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { byName, identified, owned, searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { matchFields } from "./match-schema.ts";
import { groupName } from "./name-schema.ts";

export const securityGroups = new Resource({
  table: "network_security_groups",
  key: "uuid",
  fields: {
    ...standardFields,
    name: text({ input: groupName, ...searchable }),
    stateful: flag(true, { input: is.boolean, filterable: true }),
    shared: flag(false, { virtual: true, filterable: true }),
    security_group_rules: json<JsonObject[]>([], { virtual: true }),
    /** The project whose default group it is. */
    default_for: optionalText({ unique: true, internal: true }),
  },
  partialIndexes: [byName],
});

export type SecurityGroup = RowOf<typeof securityGroups>;

const toGroup = { references: () => securityGroups.table.uuid };

export const securityGroupRules = new Resource({
  table: "network_security_group_rules",
  key: "uuid",
  fields: {
    ...identified,
    ...owned,
    ...matchFields,
    security_group_id: text({ input: is.string(36), required: true, ...toGroup, ...searchable }),
    remote_group_id: { ...matchFields.remote_group_id, ...toGroup },
    /** Null in a copy of a default rule. */
    description: optionalText({ input: is.string(), filterable: true }),
    normalized_cidr: optionalText(searchable),
    belongs_to_default_sg: flag(false, { virtual: true, filterable: true }),
    signature: text({ internal: true }),
  },
  uniqueTogether: [["security_group_id", "signature"]],
});

const usedIn = { input: is.boolean, required: true, filterable: true } as const;

/** What each new group starts with. */
export const defaultRules = new Resource({
  table: "network_default_security_group_rules",
  key: "uuid",
  fields: {
    ...identified,
    ...matchFields,
    description: text({ input: is.string(1024), filterable: true }),
    used_in_default_sg: flag(false, usedIn),
    used_in_non_default_sg: flag(true, usedIn),
    signature: text({ internal: true }),
  },
});

export type DefaultRule = RowOf<typeof defaultRules>;

/** Has a row once the stock default rules were made, so that deleting them is for good. */
export const stockRulesTable = sqliteTable("network_stock_rules", { made: integer().primaryKey() });

export const defaultStatefulness = new Resource({
  table: "network_default_statefulness",
  key: "uuid",
  fields: {
    ...identified,
    /** Null for all projects that have no setting of their own. */
    project_id: optionalText({ input: v.nullable(is.string()), only: "create", ...searchable }),
    stateful: flag(true, { input: is.boolean, ...searchable }),
    /** The project, or empty: a unique index lets nulls repeat. */
    scope: text({ unique: true, internal: true }),
  },
});

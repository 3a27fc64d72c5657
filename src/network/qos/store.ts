import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { index, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import { type Field, flag, integer, json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import {
  identified,
  named,
  searchable,
  shareable,
  standardFields,
} from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { type Parameter, type QosRule, RULE_TYPES, type RuleType } from "./rule-schema.ts";

export const qosPolicies = new Resource({
  table: "network_qos_policies",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    ...shareable,
    is_default: flag(false, { input: is.boolean, filterable: true }),
    rules: json<QosRule[]>([], { virtual: true }),
  },
});

export type QosPolicy = RowOf<typeof qosPolicies>;

function fieldOf(parameter: Parameter): Field {
  const { initial } = parameter;
  const traits = { ...searchable, ...(initial === undefined && { required: true as const }) };
  if ("range" in parameter)
    return integer({ input: is.integer(parameter.range.start, parameter.range.end), ...traits });
  const choice = is.oneOf<string | number>(parameter.choices);
  return typeof initial === "string"
    ? { type: "text", initial, input: choice, ...traits }
    : {
        type: "integer",
        initial: 0,
        input: v.pipe(
          v.unknown(),
          v.transform((given): unknown => is.toInteger(given)),
          choice,
        ),
        ...traits,
      };
}

const rulesOfType = ({ type, parameters }: RuleType) =>
  new Resource({
    table: `network_qos_${type}_rules`,
    key: "uuid",
    fields: {
      ...Object.fromEntries(Object.entries(parameters).map(([name, each]) => [name, fieldOf(each)])),
      ...identified,
      qos_policy_id: text({ internal: true, index: true, references: () => qosPolicies.table.uuid }),
    },
  });

/** Each type has a table of its own. */
export const ruleKinds = RULE_TYPES.map((ruleType) => ({ ...ruleType, resource: rulesOfType(ruleType) }));

export const [
  bandwidthLimitTable,
  dscpMarkingTable,
  minimumBandwidthTable,
  minimumPacketRateTable,
  packetRateLimitTable,
] = ruleKinds.map(({ resource }) => resource.table);

/** All of a policy's rules, as JSON. D1 allows no more than these five terms in a union. */
export function rulesOfPolicy(policy: SQLWrapper): SQL {
  const selects = ruleKinds.map(({ type, parameters, resource }) => {
    const pairs = [...Object.keys(parameters), "qos_policy_id"]
      .map((name) => `'${name}', ${name}`)
      .join(", ");
    return sql`select json_object(${sql.raw(`${pairs}, 'id', uuid, 'type', '${type}'`)}) as rule
      from ${resource.table} where qos_policy_id = ${policy}`;
  });
  return sql`select json_group_array(json(rule)) from (${sql.join(selects, sql` union all `)})`;
}

/** The policy of a network, a port, a floating IP or a router's gateway. */
export const qosBindingTable = sqliteTable(
  "network_qos_bindings",
  {
    object_id: textColumn().primaryKey(),
    object_type: textColumn().notNull(),
    /** The object's. */
    project_id: textColumn().notNull(),
    policy_id: textColumn()
      .notNull()
      .references(() => qosPolicies.table.uuid),
  },
  (table) => [index("network_qos_bindings_policy_id").on(table.policy_id)],
);

/** The id of the object's policy, or null. */
export const qosPolicyOf = (object: SQLWrapper | string): SQL =>
  sql`(select policy_id from ${qosBindingTable} as bound where bound.object_id = ${object})`;

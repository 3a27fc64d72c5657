/** Default rules, which are copied into each new group. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { isAmong } from "../../resources/page.ts";
import { addressGroupCollection } from "../address-groups/rules.ts";
import { newRow } from "../conventions/batch.ts";
import { defineCollection, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { digestOf, keepIfNamedIn, referenceRemotes, ruleCollection } from "./group-rules.ts";
import { groupCollection } from "./groups.ts";
import { settleMatch, signatureOf } from "./match.ts";
import { type Match, matchFields } from "./match-schema.ts";
import { ensureStockRules, PARENT } from "./stock-rules.ts";
import { type DefaultRule, defaultRules, securityGroupRules } from "./store.ts";

const { table } = defaultRules;
const USES = ["used_in_default_sg", "used_in_non_default_sg"] as const;

export const defaultRuleCollection = defineCollection({
  resource: defaultRules,
  member: "default_security_group_rule",
  plural: "default_security_group_rules",
  notFound: (id) =>
    fault(404, "DefaultSecurityGroupRuleNotFound", `Default Security Group rule ${id} does not exist`),
  operations: ["list", "create", "show", "delete"],
  revisions: false,
  lenientMarker: true,

  beforeRead: ensureStockRules,
  async beforeCreate(batch, items) {
    await ensureStockRules(batch.session);
    const rules = items.map(({ row }) => row);
    for (const rule of rules) {
      settleMatch(rule);
      rule.signature = signatureOf(rule);
    }
    await referenceRemotes(
      batch,
      rules.filter((rule) => rule.remote_group_id !== PARENT),
    );
    for (const use of USES) {
      const signatures = rules.filter((rule) => rule[use]).map((rule) => rule.signature);
      if (new Set(signatures).size < signatures.length) {
        throw fault(409, "DuplicateDefaultSgRuleInPost", "Duplicate Default Security Group Rule in POST.");
      }
      await refuseAny(
        batch,
        sql`select uuid from ${table} where ${table[use]} and ${isAmong(table.signature, signatures)}`,
        ({ uuid }) =>
          fault(
            409,
            "DefaultSecurityGroupRuleExists",
            `Default Security group rule already exists. Rule id is ${uuid}.`,
          ),
      );
    }
  },
});

function copyInto(group: string, rule: DefaultRule) {
  const match: Match = {
    ...rule,
    remote_group_id: rule.remote_group_id === PARENT ? group : rule.remote_group_id,
  };
  const fields = Object.entries(match).filter(([name]) => name in matchFields);
  return { ...Object.fromEntries(fields), ...digestOf(match), security_group_id: group };
}

export const defaultRulesOfGroups = extend(groupCollection, {
  async afterCreate(batch, items) {
    const { session } = batch;
    await ensureStockRules(session);
    const defaults = await session.db.get(defaultRules.all());
    const copies = items.flatMap(({ row: { uuid, project_id, default_for } }) =>
      defaults
        .filter((rule) => (default_for === null ? rule.used_in_non_default_sg : rule.used_in_default_sg))
        .map((rule) => newRow(session, ruleCollection, { ...copyInto(uuid, rule), project_id })),
    );
    batch.withinQuota(
      "security_group_rule",
      copies.map((rule) => rule.project_id),
    );
    // They are part of the group's own entry in the change log.
    batch.write(...securityGroupRules.insertAll(copies));
  },
  async beforeDelete(batch, groups) {
    const naming = isAmong(
      table.remote_group_id,
      groups.map((group) => group.uuid),
    );
    await batch.remove(defaultRuleCollection, await batch.session.db.get(defaultRules.all(naming)));
    // The column can hold PARENT, so no foreign key does this.
    batch.write(guard(sql`not exists (select 1 from ${table} where ${naming})`));
  },
});

export const defaultRulesOfAddressGroups = extend(addressGroupCollection, {
  beforeDelete: keepIfNamedIn(table),
});

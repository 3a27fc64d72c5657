/** Security group rules, and what they mean for the groups and address groups that they name. */
import { or, type SQLWrapper, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { addressGroupCollection } from "../address-groups/rules.ts";
import { cidrOf, formatCidr } from "../addresses/cidr.ts";
import { type Batch, defineCollection, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { rowsOf, visibleTo } from "../conventions/reading.ts";
import { plainView, wantedFields } from "../conventions/view.ts";
import { ensureListedDefault, groupCollection } from "./groups.ts";
import { settleMatch, signatureOf } from "./match.ts";
import type { Match } from "./match-schema.ts";
import { securityGroupRules, securityGroups } from "./store.ts";

const { table } = securityGroupRules;

/** The stored fields that follow from a rule's others. */
export const digestOf = (match: Match) => ({
  signature: signatureOf(match),
  normalized_cidr: match.remote_ip_prefix && formatCidr(cidrOf(match.remote_ip_prefix)),
});

export async function referenceRemotes(batch: Batch, matches: Match[]): Promise<void> {
  await batch.reference(
    groupCollection,
    matches.flatMap((match) => match.remote_group_id ?? []),
  );
  await batch.reference(
    addressGroupCollection,
    matches.flatMap((match) => match.remote_address_group_id ?? []),
  );
}

export const ruleCollection = defineCollection({
  resource: securityGroupRules,
  member: "security_group_rule",
  plural: "security_group_rules",
  notFound: (id) => fault(404, "SecurityGroupRuleNotFound", `Security group rule ${id} does not exist`),
  operations: ["list", "create", "show", "delete"],
  related: {
    security_group: { collection: groupCollection, field: "security_group_id", judgedUnseen: true },
  },
  quota: "security_group_rule",
  lenientMarker: true,
  // Policy decides, by the group's owner. This only spares a list from asking it about every project's rules.
  visible: (session) =>
    session.param("id")
      ? undefined
      : or(
          sql`${table.project_id} = ${session.caller.projectId}`,
          sql`${table.security_group_id} in (select uuid from ${securityGroups.table} where ${visibleTo(session, groupCollection)})`,
        ),

  derived: () => ({
    belongs_to_default_sg: sql`select default_for is not null from ${securityGroups.table} as holder
      where holder.uuid = ${table.security_group_id}`,
  }),
  beforeRead: ensureListedDefault,
  async beforeCreate(batch, items) {
    const rules = items.map(({ row }) => row);
    const groups = [...new Set(rules.map((rule) => rule.security_group_id))];
    if (groups.length > 1) {
      const message = "Only allowed to update rules for one security profile at a time";
      throw fault(400, "SecurityGroupNotSingleGroupRules", message);
    }
    if (new Set(rules.map((rule) => rule.project_id)).size > 1) {
      const message = "Multiple project_ids in bulk security group rule create not allowed";
      throw fault(400, "SecurityGroupRulesNotSingleProject", message);
    }
    for (const rule of rules) {
      settleMatch(rule);
      Object.assign(rule, digestOf(rule), { description: rule.description ?? "" });
    }
    await referenceRemotes(batch, rules);
    const signatures = rules.map((rule) => rule.signature);
    if (new Set(signatures).size < rules.length) {
      throw fault(409, "DuplicateSecurityGroupRuleInPost", "Duplicate Security Group Rule in POST.");
    }
    await refuseAny(
      batch,
      sql`select uuid from ${table} where ${isAmong(table.security_group_id, groups)} and ${isAmong(table.signature, signatures)}`,
      ({ uuid }) =>
        fault(409, "SecurityGroupRuleExists", `Security group rule already exists. Rule id is ${uuid}.`),
    );
    batch.touch(groupCollection, groups);
  },
  afterDelete(batch, rules) {
    batch.touch(
      groupCollection,
      rules.map((rule) => rule.security_group_id),
    );
  },
});

export const rulesOfGroups = extend(groupCollection, {
  async show(session, items) {
    const wanted = wantedFields(session);
    if (wanted.length > 0 && !wanted.includes("security_group_rules")) return;
    const lists = new Map(items.map(({ row }): [string, unknown[]] => [row.uuid, []]));
    const held = isAmong(table.security_group_id, [...lists.keys()]);
    for (const rule of await session.db.get(rowsOf(session, ruleCollection, held))) {
      lists.get(rule.security_group_id)?.push({ ...plainView(session, ruleCollection, rule), tags: [] });
    }
    for (const { row, view } of items) view.security_group_rules = lists.get(row.uuid);
  },
  async beforeDelete(batch, groups) {
    const ids = groups.map((group) => group.uuid);
    const naming = isAmong(table.remote_group_id, ids);
    const [found = []] = await batch.session.db.batch([
      sql`select distinct security_group_id from ${table} where ${naming}`,
    ]);
    const holders = found.map((row) => String(row.security_group_id));
    // Only the holders are logged, however many rules they lose. A new holder's rule stays, and fails the batch.
    batch.touch(groupCollection, holders);
    batch.write(
      sql`delete from ${table} where ${naming} and ${isAmong(table.security_group_id, holders)}`,
      sql`delete from ${table} where ${isAmong(table.security_group_id, ids)}`,
    );
  },
});

/** Refuses to delete an address group that a rule of this table names. */
export const keepIfNamedIn = (rules: SQLWrapper) => (batch: Batch, groups: { uuid: string }[]) =>
  refuseAny(
    batch,
    sql`select remote_address_group_id as id from ${rules}
      where ${isAmong(
        sql`remote_address_group_id`,
        groups.map((group) => group.uuid),
      )}`,
    ({ id }) =>
      fault(409, "AddressGroupInUse", `Address group ${id} is in use on one or more security group rules.`),
  );

export const rulesOfAddressGroups = extend(addressGroupCollection, {
  usedBy: (id) => sql`select project_id from ${table} where remote_address_group_id = ${id}`,
  beforeDelete: keepIfNamedIn(table),
});

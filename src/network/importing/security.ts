/** Address groups, security groups, their rules and the rules' defaults. */
import { and, not, type SQL, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { addressGroupCollection } from "../address-groups/rules.ts";
import { rowsOf } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { logs } from "../logs/store.ts";
import { defaultRuleCollection } from "../security-groups/default-rules.ts";
import { digestOf, ruleCollection } from "../security-groups/group-rules.ts";
import { groupCollection } from "../security-groups/groups.ts";
import { settleMatch, signatureOf } from "../security-groups/match.ts";
import { groupMemberTable } from "../security-groups/member-store.ts";
import { DEFAULT_NAME } from "../security-groups/name-schema.ts";
import { statefulnessCollection } from "../security-groups/statefulness.ts";
import { PARENT } from "../security-groups/stock-rules.ts";
import type { DefaultRule } from "../security-groups/store.ts";
import {
  defaultRules,
  securityGroupRules,
  securityGroups,
  stockRulesTable,
} from "../security-groups/store.ts";
import { type Carrier, type Claim, defineKind } from "./kind.ts";

export const addressGroupKind = defineKind(addressGroupCollection);

const { table: groups } = securityGroups;

/** A default group that came of a mere look at the list: nobody has changed it, and nothing names it. */
const isIdle: SQL = sql`(${groups.revision} = 1
  and not exists (select 1 from ${groupMemberTable} where security_group_id = ${groups.uuid})
  and not exists (select 1 from ${logs.table} where resource_id = ${groups.uuid})
  and not exists (select 1 from ${defaultRules.table} where remote_group_id = ${groups.uuid})
  and not exists (select 1 from ${securityGroupRules.table}
    where remote_group_id = ${groups.uuid} and security_group_id != ${groups.uuid}))`;

export const groupKind = defineKind(groupCollection, {
  schemas: { name: is.string() },
  settle(row) {
    if (row.name === DEFAULT_NAME) row.default_for = row.project_id;
  },
  claims: [
    {
      replaces: "default_for",
      keys: (row) => (row.default_for === null ? [] : [[row.default_for]]),
      holders: (key) =>
        sql`select uuid as holder from ${groups} where default_for = ${key(0)} and ${not(isIdle)}`,
      what: () =>
        "place as the project's default group, and is in use, so this one is called imported-default",
      concede(row) {
        Object.assign(row, { name: "imported-default", default_for: null });
        return "name";
      },
    },
  ],
  async beforeInsert(batch, rows) {
    const projects = rows.flatMap((row) => row.default_for ?? []);
    const superseded = and(isAmong(groups.default_for, projects), isIdle);
    const idle = await batch.session.db.get(rowsOf(batch.session, groupCollection, superseded));
    batch.relyOn(sql`(select count(*) from ${groups} where ${superseded}) = ${idle.length}`);
    await batch.remove(groupCollection, idle);
  },
});

export const ruleKind = defineKind(ruleCollection, {
  settle(row) {
    settleMatch(row);
    Object.assign(row, digestOf(row));
  },
});

const copiedInto = (use: "used_in_default_sg" | "used_in_non_default_sg"): Claim<DefaultRule> => ({
  keys: (row) => (row[use] ? [[row.signature]] : []),
  holders: (key) =>
    sql`select uuid as holder from ${defaultRules.table} where ${sql.identifier(use)} and signature = ${key(0)} and ${not(isStock)}`,
  what: () => "match",
});

/** An imported default rule has no time of creation. */
const isStock: SQL = sql`(created_at is not null and description glob 'Legacy default SG rule for *')`;

export const defaultRuleKind = defineKind(defaultRuleCollection, {
  settle(row) {
    settleMatch(row);
    row.signature = signatureOf(row);
  },
  needs: ({ remote_group_id: group }) => [[securityGroups, group === PARENT ? null : group]],
  claims: [copiedInto("used_in_default_sg"), copiedInto("used_in_non_default_sg")],
});

/** Neutron's default rules take the place of Rackwire's stock ones, even if it has none: its operator deleted them. */
export const dropStockRules: Carrier = async (batch, documents) => {
  const [[made], stock] = await batch.session.db.read(
    { statement: sql`select 1 from ${stockRulesTable}`, decode: (rows) => rows },
    defaultRules.all(isStock),
  );
  if (made && stock.length === 0) return documents.map(() => ({ outcome: "unchanged" }));
  batch.write(
    sql`insert or ignore into ${stockRulesTable} values (1)`,
    sql`delete from ${defaultRules.table} where ${isStock}`,
  );
  return documents.map(() => ({ outcome: "created" }));
};

export const statefulnessKind = defineKind(statefulnessCollection, {
  settle(row) {
    row.project_id ||= null;
    row.scope = row.project_id ?? "";
  },
});

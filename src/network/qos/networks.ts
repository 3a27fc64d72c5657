/** A network's policy: the project's default unless it names one, and only of rules that can be enforced. */
import { and, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { networkCollection } from "../networks/rules.ts";
import { qosFields } from "./binding.ts";
import { policyCollection } from "./policies.ts";
import { checkPortsOfNetwork } from "./ports.ts";
import { isEnforced } from "./rule-schema.ts";
import { qosPolicies } from "./store.ts";

async function checkEnforceable(batch: Batch, uses: [network: string, policy: string][]) {
  const policies = await batch.reference(
    policyCollection,
    uses.map(([, policy]) => policy),
  );
  batch.unchanged(policyCollection, [...policies.values()]);
  for (const [network, policy] of uses) {
    const rule = policies.get(policy)?.rules.find(({ type }) => !isEnforced(type));
    if (!rule) continue;
    throw fault(
      409,
      "QosRuleNotSupportedByNetwork",
      `Rule ${rule.type} is not supported by network ${network}`,
    );
  }
  return policies;
}

export const qosOfNetworks = extend(networkCollection, {
  fields: qosFields,
  async beforeCreate(batch, items) {
    const { table } = qosPolicies;
    const projects = items.map(({ row }) => row.project_id);
    const found = await batch.session.db.get(
      qosPolicies.all(and(sql`is_default`, isAmong(table.project_id, projects))),
    );
    const defaults = new Map(found.map((policy) => [policy.project_id, policy.uuid]));
    for (const { row } of items) row.qos_policy_id ??= defaults.get(row.project_id) ?? null;
    await checkEnforceable(
      batch,
      items.flatMap(({ row }) => (row.qos_policy_id ? [[row.uuid, row.qos_policy_id]] : [])),
    );
  },
  async beforeUpdate(batch, { before, row }) {
    if (row.qos_policy_id === null || row.qos_policy_id === before.qos_policy_id) return;
    const policies = await checkEnforceable(batch, [[row.uuid, row.qos_policy_id]]);
    const [rule] = policies.get(row.qos_policy_id)?.rules ?? [];
    if (rule) await checkPortsOfNetwork(batch, row.uuid, rule.type);
  },
});

import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { type QosPolicy, qosBindingTable, qosPolicies, ruleKinds, rulesOfPolicy } from "./store.ts";

const { table } = qosPolicies;

async function keepOneDefault(batch: Batch, policies: QosPolicy[]): Promise<void> {
  const projects = policies.filter((policy) => policy.is_default).map((policy) => policy.project_id);
  if (projects.length === 0) return;
  const error = (project: unknown) =>
    fault(409, "QoSPolicyDefaultAlreadyExists", `A default QoS policy exists for project ${project}.`);
  const repeated = projects.find((project, index) => projects.indexOf(project) !== index);
  if (repeated !== undefined) throw error(repeated);
  await refuseAny(
    batch,
    sql`select project_id from ${table} where is_default and ${isAmong(table.project_id, projects)}`,
    ({ project_id }) => error(project_id),
  );
}

export const policyCollection = defineCollection({
  resource: qosPolicies,
  member: "policy",
  plural: "policies",
  // Upstream has the tags and the packet rate limits under the second.
  paths: ["qos/policies", "policies"],
  notFound: (id) => fault(404, "QosPolicyNotFound", `QoS policy ${id} could not be found.`),
  rbacType: "qos_policy",
  lenientMarker: true,

  derived: () => ({ rules: rulesOfPolicy(table.uuid) }),
  usedBy: (id) => sql`select project_id from ${qosBindingTable} where policy_id = ${id}`,
  beforeCreate: (batch, items) =>
    keepOneDefault(
      batch,
      items.map(({ row }) => row),
    ),
  beforeUpdate: (batch, { before, row }) => keepOneDefault(batch, before.is_default ? [] : [row]),
  async beforeDelete(batch, policies) {
    const ids = policies.map((policy) => policy.uuid);
    await refuseAny(
      batch,
      sql`select * from ${qosBindingTable} where ${isAmong(qosBindingTable.policy_id, ids)}`,
      ({ policy_id, object_type, object_id }) =>
        fault(409, "QosPolicyInUse", `QoS Policy ${policy_id} is used by ${object_type} ${object_id}.`),
    );
    for (const { resource } of ruleKinds) {
      batch.write(sql`delete from ${resource.table} where ${isAmong(resource.table.qos_policy_id, ids)}`);
    }
  },
});

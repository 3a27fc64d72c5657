/** The QoS policy of a network, a port, a router's gateway or a floating IP. */
import { sql } from "drizzle-orm";
import type { Resource } from "../../resources/resource.ts";
import type { Batch, Stored } from "../conventions/definition.ts";
import { qosBindingTable, qosPolicies } from "../qos/store.ts";

export const policyOf = ({ qos_policy_id: id }: Stored): [Resource, string | null] => [
  qosPolicies,
  typeof id === "string" ? id : null,
];

/** Unlike `setQosPolicies`, it reads nothing, so a dry run can plan it before the policy is there. */
export function bindPolicies(
  batch: Batch,
  type: "network" | "port" | "fip" | "router",
  rows: Stored[],
): void {
  const bound = rows
    .filter((row) => row.qos_policy_id)
    .map((row) => [row.uuid, row.project_id, row.qos_policy_id]);
  batch.write(sql`insert into ${qosBindingTable} (object_id, object_type, project_id, policy_id)
    select value ->> 0, ${type}, value ->> 1, value ->> 2 from json_each(${JSON.stringify(bound)})`);
}

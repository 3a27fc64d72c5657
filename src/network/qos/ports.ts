/** A port is under its own policy or else its network's, and must be able to carry every rule of it. */
import { type SQL, sql } from "drizzle-orm";
import { optionalText } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { rowsOf } from "../conventions/reading.ts";
import { networkCollection } from "../networks/rules.ts";
import { isSwitched, switched } from "../ports/ovn-support.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { qosFields } from "./binding.ts";
import { policyCollection } from "./policies.ts";
import { isEnforced } from "./rule-schema.ts";
import { qosBindingTable, qosPolicies, qosPolicyOf } from "./store.ts";

const { table } = ports;

const unsupported = (type: string, port: unknown) =>
  fault(409, "QosRuleNotSupported", `Rule ${type} is not supported by port ${port}`);

const inheriting = (networks: SQL): SQL =>
  sql`${table.network_id} in (${networks}) and ${qosPolicyOf(table.uuid)} is null`;

function under(policy: string): SQL {
  const bound = sql`select object_id from ${qosBindingTable} where policy_id = ${policy}`;
  return sql`(${table.uuid} in (${bound}) or (${inheriting(bound)}))`;
}

const refuseUnfit = (batch: Batch, which: SQL, type: string) =>
  refuseAny(
    batch,
    sql`select uuid from ${table} where ${which} and ${isEnforced(type) ? sql`not ${switched}` : sql`true`}`,
    ({ uuid }) => unsupported(type, uuid),
  );

export const checkPortsOfPolicy = (batch: Batch, policy: string, type: string): Promise<void> =>
  refuseUnfit(batch, under(policy), type);

export const checkPortsOfNetwork = (batch: Batch, network: string, type: string): Promise<void> =>
  refuseUnfit(batch, inheriting(sql`${network}`), type);

/** A server was placed by the guarantees that its port had then. */
export async function keepGuarantees(batch: Batch, policy: string, type: string): Promise<void> {
  if (!type.startsWith("minimum_")) return;
  await refuseAny(
    batch,
    sql`select 1 from ${table} where ${under(policy)} and device_owner glob 'compute:*'`,
    () =>
      fault(
        409,
        "NotImplementedError",
        "Cannot update QoS policies/rules backed by resources tracked in Placement",
      ),
  );
}

async function checkFit(batch: Batch, uses: { port: Port; policy: unknown }[]): Promise<void> {
  const { session } = batch;
  const ids = [...new Set(uses.map(({ policy }) => policy))].filter((id) => typeof id === "string");
  if (ids.length === 0) return;
  const policies = await session.db.get(
    rowsOf(session, policyCollection, isAmong(qosPolicies.table.uuid, ids)),
  );
  batch.unchanged(policyCollection, policies);
  const rules = new Map<unknown, { type: string }[]>(policies.map((policy) => [policy.uuid, policy.rules]));
  for (const { port, policy } of uses) {
    const rule = rules.get(policy)?.find(({ type }) => !isEnforced(type) || !isSwitched(port));
    if (rule) throw unsupported(rule.type, port.uuid);
  }
}

/** By network. */
async function policiesOf(batch: Batch, networks: string[]): Promise<Map<unknown, unknown>> {
  const known = networks.flatMap((id) => batch.referenced(networkCollection, id) ?? []);
  if (known.length === networks.length)
    return new Map(known.map((network) => [network.uuid, network.qos_policy_id]));
  const [bindings = []] = await batch.session.db.batch([
    sql`select * from ${qosBindingTable} where ${isAmong(qosBindingTable.object_id, networks)}`,
  ]);
  return new Map(bindings.map((binding) => [binding.object_id, binding.policy_id]));
}

export const qosOfPorts = extend(portCollection, {
  fields: { ...qosFields, qos_network_policy_id: optionalText() },
  derived: () => ({ qos_network_policy_id: qosPolicyOf(table.network_id) }),

  // After the binding's own hook, so that a policy which the caller cannot see is first of all not found.
  async afterCreate(batch, items) {
    const inherited = await policiesOf(batch, [...new Set(items.map(({ row }) => row.network_id))]);
    await checkFit(
      batch,
      items.map(({ row }) => ({ port: row, policy: row.qos_policy_id ?? inherited.get(row.network_id) })),
    );
  },
  async afterUpdate(batch, { before, row }) {
    if (row.qos_policy_id !== before.qos_policy_id)
      await checkFit(batch, [{ port: row, policy: row.qos_policy_id }]);
  },
});

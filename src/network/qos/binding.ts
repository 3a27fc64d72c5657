/** Puts QoS policies on other folders' resources. */
import { and, sql } from "drizzle-orm";
import * as v from "valibot";
import { optionalText } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { type Addition, type Batch, type Collection, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import { column, visibleTo } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { policyCollection } from "./policies.ts";
import { qosBindingTable, qosPolicies, qosPolicyOf } from "./store.ts";

type ObjectType = "network" | "port" | "fip" | "router";

/** For objects that are being deleted. */
export function dropQosPolicies(batch: Batch, objects: string[]): void {
  batch.write(sql`delete from ${qosBindingTable} where ${isAmong(qosBindingTable.object_id, objects)}`);
}

/**
 * Gives each object this policy, or none. The caller must be able to see both it and the one that it replaces.
 * Read it back with `qosPolicyOf`.
 *
 * @example await setQosPolicies(batch, "router", [{ uuid, project_id, qos_policy_id }]);
 */
export async function setQosPolicies(
  batch: Batch,
  type: ObjectType,
  objects: { uuid: string; project_id: unknown; qos_policy_id: string | null }[],
): Promise<void> {
  if (objects.length === 0) return;
  const ids = objects.map((object) => object.uuid);
  const visible = visibleTo(batch.session, policyCollection);
  if (visible) {
    const { table } = qosPolicies;
    await refuseAny(
      batch,
      sql`select policy_id from ${qosBindingTable} join ${table} on ${table.uuid} = policy_id
        where ${and(isAmong(qosBindingTable.object_id, ids), sql`(${visible}) is not true`)}`,
      ({ policy_id }) =>
        fault(
          403,
          "PolicyRemoveAuthorizationError",
          `Failed to remove provided policy ${policy_id} because you are not authorized.`,
        ),
    );
  }
  await batch.reference(
    policyCollection,
    objects.flatMap((object) => object.qos_policy_id ?? []),
  );
  dropQosPolicies(batch, ids);
  const bound = objects.map((object) => [object.uuid, object.project_id, object.qos_policy_id]);
  batch.write(sql`insert into ${qosBindingTable} (object_id, object_type, project_id, policy_id)
    select value ->> 0, ${type}, value ->> 1, value ->> 2 from json_each(${JSON.stringify(bound)})
    where value ->> 2 is not null`);
}

export const qosFields = { qos_policy_id: optionalText({ input: v.nullable(is.uuid), filterable: true }) };

/** Adds `qos_policy_id` to a collection. */
export const withQosPolicy = (of: Collection, type: ObjectType): Addition =>
  extend(of, {
    fields: qosFields,
    derived: () => ({ qos_policy_id: qosPolicyOf(column(of, "uuid")) }),
    afterCreate: (batch, items) =>
      setQosPolicies(
        batch,
        type,
        items.flatMap(({ row }) => (row.qos_policy_id ? { ...row, project_id: row.project_id } : [])),
      ),
    async afterUpdate(batch, { before, row }) {
      if (row.qos_policy_id === before.qos_policy_id) return;
      await setQosPolicies(batch, type, [{ ...row, project_id: row.project_id }]);
    },
    beforeDelete: (batch, rows) =>
      dropQosPolicies(
        batch,
        rows.map((row) => row.uuid),
      ),
  });

import { sql } from "drizzle-orm";
import { extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { rbacCollection } from "../rbac/rules.ts";
import { isGranted } from "../rbac/store.ts";
import { subnetPools } from "./store.ts";

/** A pool in an address scope is opened only to projects that may use the scope. */
export const poolSharing = extend(rbacCollection, {
  beforeCreate(batch, items) {
    const grants = items.map(({ row }) => row).filter((row) => row.object_type === "subnetpool");
    if (grants.length === 0) return;
    const asked = JSON.stringify(grants.map((grant) => [grant.object_id, grant.target_project]));
    batch.refuseIf(
      sql`exists (select 1 from json_each(${asked}) as asked join ${subnetPools.table} as pool on pool.uuid = asked.value ->> 0
        where pool.address_scope_id is not null and not ${isGranted(sql`pool.address_scope_id`, sql`asked.value ->> 1`)})`,
      () =>
        fault(
          400,
          "RbacPolicyInitError",
          `Failed to create RBAC policy on object ${grants[0]?.object_id} because target project doesn't have access to associated address scope.`,
        ),
    );
  },
});

import { sql } from "drizzle-orm";
import { defineCollection } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { subnetPools } from "../subnetpools/store.ts";
import { addressScopes } from "./store.ts";

const poolsIn = (id: string) =>
  sql`select project_id from ${subnetPools.table} where address_scope_id = ${id}`;

export const addressScopeCollection = defineCollection({
  resource: addressScopes,
  member: "address_scope",
  plural: "address_scopes",
  lenientMarker: true,
  notFound: (id) => fault(404, "AddressScopeNotFound", `Address scope ${id} could not be found.`),
  rbacType: "address_scope",
  revisions: false,
  usedBy: poolsIn,

  beforeUpdate(_, { before, row }) {
    if (!before.shared || row.shared) return;
    const message = `Unable to update address scope ${row.uuid} : Shared address scope can't be unshared.`;
    throw fault(400, "AddressScopeUpdateError", message);
  },
  beforeDelete(batch, rows) {
    for (const { uuid } of rows) {
      const message = `Unable to complete operation on address scope ${uuid}. There are one or more subnet pools in use on the address scope.`;
      batch.refuseIf(sql`exists (${poolsIn(uuid)})`, () => fault(409, "AddressScopeInUse", message));
    }
  },
});

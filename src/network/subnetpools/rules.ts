import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { addressScopeCollection } from "../address-scopes/rules.ts";
import { bitsOf } from "../addresses/ip.ts";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { find } from "../conventions/reading.ts";
import { subnets } from "../subnets/store.ts";
import { checkBounds, compact, shareAddresses, versionOf } from "./prefixes.ts";
import { claim, type SubnetPool, subnetPools } from "./store.ts";

const { table } = subnetPools;

export const illegalPrefixes = (reason: string) =>
  fault(400, "IllegalSubnetPoolPrefixUpdate", `Illegal update to prefixes: ${reason}.`);

export const illegalUpdate = (reason: string) =>
  fault(400, "IllegalSubnetPoolUpdate", `Illegal subnetpool update : ${reason}.`);

export const mixedScopes = () =>
  fault(
    400,
    "NetworkAddressScopeAffinityError",
    "Subnets of the same address family hosted on the same network must all participate in the same address scope.",
  );

const subnetsOf = (id: string) => sql`select project_id from ${subnets.table} where subnetpool_id = ${id}`;

function keepOneDefault(batch: Batch, rows: SubnetPool[]): void {
  const versions = rows.filter((row) => row.is_default).map((row) => row.ip_version);
  if (versions.length === 0) return;
  const error = () =>
    invalidInput(
      "A default subnetpool for this IP family has already been set. Only one default may exist per IP family",
    );
  if (new Set(versions).size < versions.length) throw error();
  batch.refuseIf(
    sql`exists (select 1 from ${table} where is_default and ${isAmong(sql`ip_version`, versions)})`,
    error,
  );
}

/** Within a scope, no address is in two pools. */
async function fitScopes(batch: Batch, rows: SubnetPool[]): Promise<void> {
  const ids = rows.flatMap((row) => row.address_scope_id ?? []);
  if (ids.length === 0) return;
  const scopes = await batch.reference(addressScopeCollection, ids);
  const pools = await batch.session.db.get(subnetPools.all(isAmong(table.address_scope_id, ids)));
  for (const scope of scopes.values()) {
    const joining = rows.filter((row) => row.address_scope_id === scope.uuid);
    const taken = pools
      .filter(
        (pool) => pool.address_scope_id === scope.uuid && !joining.some(({ uuid }) => uuid === pool.uuid),
      )
      .flatMap((pool) => pool.prefixes);
    for (const row of joining) {
      if (row.ip_version !== scope.ip_version) {
        const message = `Illegal subnetpool association: subnetpool ${row.uuid} cannot associate with address scope ${scope.uuid} because subnetpool ip_version is not ${scope.ip_version}.`;
        throw fault(400, "IllegalSubnetPoolIpVersionAssociationToAddressScope", message);
      }
      if (shareAddresses(row.prefixes, taken)) {
        const message =
          "Failed to associate address scope: subnetpools within an address scope must have unique prefixes.";
        throw fault(409, "AddressScopePrefixConflict", message);
      }
      taken.push(...row.prefixes);
    }
  }
  batch.unchanged(addressScopeCollection, [...scopes.values()]);
  batch.touch(addressScopeCollection, ids);
}

async function checkScopeOwner({ session }: Batch, pool: SubnetPool): Promise<void> {
  if (pool.address_scope_id === null || session.isAdmin) return;
  const scope = await find(session, addressScopeCollection, pool.address_scope_id);
  if (scope.project_id === session.caller.projectId) return;
  throw illegalUpdate(
    `subnetpool ${pool.uuid} cannot be updated when associated with shared address scope ${scope.uuid}`,
  );
}

/** A pool takes its subnets into the scope, so no network may have others of their version. */
function keepNetworksInOneScope(batch: Batch, pool: SubnetPool): void {
  batch.refuseIf(
    sql`exists (select 1 from ${subnets.table} as own join ${subnets.table} as other using (network_id, ip_version)
      where own.subnetpool_id = ${pool.uuid} and other.subnetpool_id is not ${pool.uuid})`,
    mixedScopes,
  );
}

export const subnetPoolCollection = defineCollection({
  resource: subnetPools,
  member: "subnetpool",
  plural: "subnetpools",
  lenientMarker: true,
  notFound: (id) => fault(404, "SubnetPoolNotFound", `Subnet pool ${id} could not be found.`),
  quota: "subnetpool",
  rbacType: "subnetpool",
  lock: (pool) => pool.uuid,
  usedBy: subnetsOf,

  async beforeCreate(batch, items) {
    for (const { row, given } of items) {
      row.ip_version = versionOf(row.prefixes);
      row.prefixes = compact(row.prefixes);
      row.min_prefixlen = given.min_prefixlen ?? (row.ip_version === 4 ? 8 : 64);
      row.max_prefixlen = given.max_prefixlen ?? bitsOf(row.ip_version);
      row.default_prefixlen = given.default_prefixlen ?? row.min_prefixlen;
      checkBounds(row);
    }
    const rows = items.map(({ row }) => row);
    keepOneDefault(batch, rows);
    await fitScopes(batch, rows);
  },
  async beforeUpdate(batch, { before, row, given }) {
    if (given.prefixes) {
      if (before.prefixes.length > 0 && compact(before.prefixes, given.prefixes).length > 0) {
        throw illegalPrefixes("Existing prefixes must be a subset of the new prefixes");
      }
      row.prefixes = compact(given.prefixes);
      // A pool whose prefixes were all removed still has its version.
      versionOf([...row.prefixes, row.ip_version === 4 ? "0.0.0.0/0" : "::/0"]);
    }
    checkBounds(row);
    if (!before.is_default) keepOneDefault(batch, [row]);
    if (Object.keys(given).some((name) => name !== "tags")) await checkScopeOwner(batch, before);
    const isMoving = row.address_scope_id !== before.address_scope_id;
    if (isMoving || given.prefixes) await fitScopes(batch, [row]);
    if (isMoving && row.address_scope_id !== null) keepNetworksInOneScope(batch, row);
    if (isMoving) batch.write(...claim([before]));
  },
  beforeDelete(batch, rows) {
    for (const { uuid } of rows) {
      batch.refuseIf(sql`exists (${subnetsOf(uuid)})`, () =>
        fault(
          400,
          "SubnetPoolDeleteError",
          "Unable to delete subnet pool: Subnet pool has existing allocations.",
        ),
      );
    }
  },
  show(session, items) {
    // Upstream gives the lengths as text, except in its answer to an update.
    if (session.body !== undefined && session.param("id")) return;
    for (const { row, view } of items) {
      for (const name of ["default_prefixlen", "min_prefixlen", "max_prefixlen"] as const)
        view[name] = String(row[name]);
    }
  },
});

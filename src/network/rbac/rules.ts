/** RBAC policies open an object of any collection with an `rbacType` to one other project, or to all. */
import { and, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import {
  type Batch,
  type Collection,
  defineCollection,
  type Session,
  type Stored,
} from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { column, rowsOf } from "../conventions/reading.ts";
import { quoted } from "../conventions/scalars.ts";
import { keepAccess, policyInUse } from "../conventions/sharing.ts";
import { gatewayUsers } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { EVERYONE, EXTERNAL, type RbacPolicy, rbacPolicies, SHARED } from "./store.ts";

const { table } = rbacPolicies;

function collectionOf({ registry }: Session, type: string): Collection {
  const found = registry.collections.find((collection) => collection.rbacType === type);
  if (!found) throw invalidInput(`${quoted(type)} is not a valid RBAC object type`);
  return found;
}

/** The objects of the policies, by id. Each is guarded and bumped, since who may use it changes. */
async function claimObjects(batch: Batch, policies: RbacPolicy[]): Promise<Map<string, Stored>> {
  const objects = new Map<string, Stored>();
  for (const type of new Set(policies.map((policy) => policy.object_type))) {
    const of = collectionOf(batch.session, type);
    const ids = policies.filter((policy) => policy.object_type === type).map((policy) => policy.object_id);
    const found = await batch.session.db.get(rowsOf(batch.session, of, isAmong(column(of, "uuid"), ids)));
    batch.unchanged(of, found);
    batch.touch(of, ids);
    for (const object of found) objects.set(object.uuid, object);
  }
  return objects;
}

function checkGrants(batch: Batch, policies: RbacPolicy[], objects: Map<string, Stored>): void {
  const { isAdmin, caller } = batch.session;
  for (const { object_id: id, object_type: type } of policies) {
    if (!isAdmin && objects.get(id)?.project_id !== caller.projectId) {
      throw invalidInput("Only admins can manipulate policies on objects they do not own");
    }
    if (!objects.has(id)) throw invalidInput(`there is no ${type} ${id}`);
  }
  batch.onDuplicate("network_rbac_policies.object_id", () =>
    fault(409, "DuplicateRbacPolicy", "An RBAC policy already exists with those values."),
  );
}

function withdraw(batch: Batch, policy: RbacPolicy, object: Stored | undefined, to?: string): void {
  if (!object) return;
  const action = policy.action === EXTERNAL ? EXTERNAL : SHARED;
  const from = policy.target_project;
  if (action === EXTERNAL && from === EVERYONE && object.is_default) {
    throw policyInUse(object.uuid, "Default external networks must be shared to everyone.");
  }
  const of = collectionOf(batch.session, policy.object_type);
  keepAccess(batch, of, object, { action, from, to }, () => policyInUse(object.uuid));
}

/** A network stays external while it has any such policy, or a router's gateway. */
function dropLastExternal(batch: Batch, { object_id: id }: RbacPolicy): void {
  const reasons = [
    sql`select 1 from ${table} where object_id = ${id} and action = ${EXTERNAL}`,
    ...gatewayUsers(batch, id),
  ];
  const none = and(...reasons.map((reason) => sql`not exists (${reason})`));
  batch.write(sql`update ${networks.table} set external = 0, is_default = 0 where uuid = ${id} and ${none}`);
}

export const rbacCollection = defineCollection({
  resource: rbacPolicies,
  member: "rbac_policy",
  plural: "rbac_policies",
  lenientMarker: true,
  notFound: (id) => fault(404, "RbacPolicyNotFound", `RBAC policy of type unknown with ID ${id} not found`),
  quota: "rbac_policy",
  revisions: false,

  async beforeCreate(batch, items) {
    const policies = items.map(({ row }) => row);
    for (const { object_type: type, action } of policies) {
      collectionOf(batch.session, type);
      const valid = type === "network" ? [SHARED, EXTERNAL] : [SHARED];
      if (!valid.includes(action)) {
        throw fault(
          400,
          "InvalidActionForType",
          `Invalid action '${action}' for object type '${type}'. Valid actions: ${valid.join(", ")}`,
        );
      }
    }
    checkGrants(batch, policies, await claimObjects(batch, policies));
    const external = policies.filter(({ action }) => action === EXTERNAL).map((policy) => policy.object_id);
    // Not `batch.update`, which would open the network to everyone.
    if (external.length > 0)
      batch.write(sql`update ${networks.table} set external = 1 where ${isAmong(sql`uuid`, external)}`);
  },
  async beforeUpdate(batch, { before, row }) {
    if (row.target_project === before.target_project) return;
    const objects = await claimObjects(batch, [before]);
    checkGrants(batch, [before], objects);
    withdraw(batch, before, objects.get(before.object_id), row.target_project);
  },
  async beforeDelete(batch, policies) {
    const objects = await claimObjects(batch, policies);
    for (const policy of policies) withdraw(batch, policy, objects.get(policy.object_id));
  },
  afterDelete(batch, policies) {
    for (const policy of policies) if (policy.action === EXTERNAL) dropLastExternal(batch, policy);
  },
});

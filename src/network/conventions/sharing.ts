/** `shared` is an RBAC policy for everyone. Access cannot be taken from a project that relies on it. */
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { ApiError } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import {
  EVERYONE,
  isAmongGranted,
  isGranted,
  type RbacAction,
  type RbacPolicy,
  rbacPolicies,
  SHARED,
} from "../rbac/store.ts";
import type { Batch, Collection, Hooks, Stored } from "./definition.ts";
import { fault } from "./errors.ts";
import { toBoolean } from "./scalars.ts";

const { table } = rbacPolicies;

export const policyInUse = (id: string, details = "Another project uses it.") =>
  fault(
    409,
    "RbacPolicyInUse",
    `RBAC policy on object ${id} cannot be removed because other objects depend on it.\nDetails: ${details}`,
  );

const entryOf = (event: string) => (policy: RbacPolicy) => {
  const { uuid: id, project_id, object_type, object_id, action, target_project: target_tenant } = policy;
  return {
    type: `rbac_policy.${event}.end`,
    resourceId: id,
    projects: [project_id],
    payload: { rbac_policy: { id, project_id, object_type, object_id, action, target_tenant } },
  };
};

export function grantToEveryone(batch: Batch, type: string, objects: Stored[], action: RbacAction): void {
  const policies = objects.map((object) =>
    rbacPolicies.build({
      uuid: crypto.randomUUID(),
      project_id: String(object.project_id),
      object_type: type,
      object_id: object.uuid,
      action,
      target_project: EVERYONE,
    }),
  );
  batch.write(...rbacPolicies.insertAll(policies));
  batch.log(...policies.map(entryOf("create")));
}

/** A change to an object's policies bumps the object, so its guard covers what is read here. */
export async function revoke(batch: Batch, which: SQL | undefined): Promise<void> {
  const policies = await batch.session.db.get(rbacPolicies.all(which));
  if (policies.length === 0) return;
  batch.write(sql`delete from ${table} where ${which}`);
  batch.log(...policies.map(entryOf("delete")));
}

interface Withdrawal {
  action: RbacAction;
  from: string;
  /** The project that gets the access instead. */
  to?: string | undefined;
}

/** Refuses the change if a project that uses the object would be left without this access to it. */
export function keepAccess(
  batch: Batch,
  of: Collection,
  object: Stored,
  { action, from, to }: Withdrawal,
  error: () => ApiError,
): void {
  if (to === EVERYONE) return;
  // Only a network's check is that exact. Upstream's other one counts the owner's own use, and the new target's.
  const isExact = of.rbacType === "network" || from !== EVERYONE;
  const unharmed = isExact ? ["", object.project_id, to ?? ""] : [""];
  for (const hooks of batch.session.registry.shapeOf(of).hooks) {
    const users = hooks.usedBy?.(object.uuid, action);
    if (!users) continue;
    batch.refuseIf(
      sql`exists (select 1 from (${users}) as used
        where used.project_id not in ${unharmed} and ${from} in ('*', used.project_id)
        and not exists (select 1 from ${table} where object_id = ${object.uuid} and action = ${action}
          and target_project != ${from} and target_project in ('*', used.project_id)))`,
      error,
    );
  }
}

export function sharingHooks(collection: Collection, type: string): Hooks<Stored> {
  const inUse = (id: string) =>
    type === "network"
      ? fault(
          409,
          "InvalidSharedSetting",
          `Unable to reconfigure sharing settings for network ${id}. Multiple projects are using it.`,
        )
      : policyInUse(id);
  return {
    derived: ({ caller }) => ({
      shared: isGranted(sql`${collection.resource.table}.uuid`, caller.projectId, SHARED),
    }),
    filters: {
      shared(values, { caller }) {
        const wanted = new Set(values.map(toBoolean));
        const isShared = isAmongGranted(sql`${collection.resource.table}.uuid`, caller.projectId, SHARED);
        if (wanted.size > 1) return undefined;
        return wanted.has(true) ? isShared : sql`not ${isShared}`;
      },
    },
    afterCreate(batch, items) {
      const shared = items.map(({ row }) => row).filter((row) => row.shared);
      grantToEveryone(batch, type, shared, SHARED);
    },
    async afterUpdate(batch, { row, given }) {
      if (given.shared === undefined) return;
      const forEveryone = and(
        eq(table.object_id, row.uuid),
        eq(table.action, SHARED),
        eq(table.target_project, EVERYONE),
      );
      const existing = await batch.session.db.get(rbacPolicies.one(forEveryone));
      if (given.shared && !existing) grantToEveryone(batch, type, [row], SHARED);
      if (given.shared || !existing) return;
      keepAccess(batch, collection, row, { action: SHARED, from: EVERYONE }, () => inUse(row.uuid));
      await revoke(batch, forEveryone);
    },
    afterDelete: (batch, rows) =>
      revoke(
        batch,
        isAmong(
          table.object_id,
          rows.map((row) => row.uuid),
        ),
      ),
  };
}

import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import * as v from "valibot";
import { text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { identified, owned } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";

export const EVERYONE = "*";
export const SHARED = "access_as_shared";
export const EXTERNAL = "access_as_external";
export type RbacAction = typeof SHARED | typeof EXTERNAL;

const fixed = { only: "create", required: true, filterable: true } as const;

export const rbacPolicies = new Resource({
  table: "network_rbac_policies",
  key: "uuid",
  fields: {
    ...identified,
    ...owned,
    object_type: text({ input: v.pipe(is.string(), v.trim(), v.toLowerCase()), ...fixed }),
    object_id: text({ input: is.uuid, ...fixed }),
    action: text({ input: is.string(), ...fixed }),
    target_project: text({
      as: "target_tenant",
      input: is.textAs("target project ID; expected a UUID or '*'", (text) =>
        text === EVERYONE || is.isUuid(text) ? text : undefined,
      ),
      required: true,
      filterable: true,
      index: true,
    }),
  },
  uniqueTogether: [["object_id", "action", "target_project"]],
});

export type RbacPolicy = RowOf<typeof rbacPolicies>;

/** Whether the object is open to the project, or to everyone: in this way, or in any. */
export const isGranted = (
  object: SQLWrapper | string,
  project: SQLWrapper | string | null,
  action?: RbacAction,
): SQL =>
  sql`exists (select 1 from ${rbacPolicies.table} as granted where granted.object_id = ${object}
    and granted.target_project in ('*', ${project}) ${sql.raw(action ? `and granted.action = '${action}'` : "")})`;

/** The same, in a form that lets a list start from the grants rather than from every row. */
export const isAmongGranted = (object: SQLWrapper, project: string | null, action?: RbacAction): SQL =>
  sql`${object} in (select object_id from ${rbacPolicies.table}
    where target_project in ('*', ${project}) ${sql.raw(action ? `and action = '${action}'` : "")})`;

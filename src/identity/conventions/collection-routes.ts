import { sql } from "drizzle-orm";
import { type Call, empty, type GuardedRoute, json, type Method } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { Flag } from "../../policy/evaluate.ts";
import type { Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import { type Collection, create, find, homeDomain, remove, targetOf, update } from "./collection.ts";
import { describeCollection } from "./description.ts";
import { list } from "./listing.ts";
import { view } from "./view.ts";

/** A route below `/v3` whose handler applies the rule `identity:<rule>` to what the request names. */
export const targetedRoute = (
  method: Method,
  path: string,
  rule: string,
  handle: (call: Call, policy: string) => Promise<Response>,
  describe?: GuardedRoute["describe"],
): GuardedRoute => ({
  method,
  path: `/v3${path}`,
  policy: `identity:${rule}`,
  targeted: true,
  handle: (call) => handle(call, `identity:${rule}`),
  describe,
});

export function collectionRoutes<Own extends Fields>(kind: Collection<Own>): GuardedRoute[] {
  const { name, resource } = kind;
  const [all, one] = [`/${name}s`, `/${name}s/:id`];
  const answer = (call: Call, row: RowOf<Resource<Own>>, status = 200) =>
    json({ [name]: view(call, kind, row) }, status);
  const isAdmin = "is_admin" in resource.fields ? new Flag(sql`is_admin`) : undefined;
  const columns = { ...resource.table, is_admin: isAdmin };
  const listTarget = (row: JsonObject) => ({
    ...targetOf(name, row),
    "target.domain_id": targetOf(name, row)[`target.${name}.domain_id`],
  });

  const described = describeCollection(kind);
  return [
    targetedRoute(
      "GET",
      all,
      `list_${name}s`,
      (call, policy) => {
        // A caller who could not even list its own domain's is refused, not shown an empty list.
        call.access.require(policy, listTarget({ uuid: homeDomain(call), domain_id: homeDomain(call) }));
        return list(call, kind, call.access.where(policy, listTarget(columns)));
      },
      described.list,
    ),
    targetedRoute(
      "POST",
      all,
      `create_${name}`,
      async (call) => answer(call, await create(call, kind), 201),
      described.create,
    ),
    targetedRoute(
      "GET",
      one,
      `get_${name}`,
      async (call) => answer(call, (await find(call, kind, "get")).row),
      described.show,
    ),
    targetedRoute(
      "PATCH",
      one,
      `update_${name}`,
      async (call) => answer(call, await update(call, kind)),
      described.update,
    ),
    targetedRoute(
      "DELETE",
      one,
      `delete_${name}`,
      async (call) => {
        await remove(call, kind);
        return empty(204);
      },
      described.delete,
    ),
  ];
}

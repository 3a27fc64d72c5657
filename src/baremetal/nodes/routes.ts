import { conflict, invalid } from "../../errors.ts";
import { readBody } from "../../http/body.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { actionArguments, queryArguments, withoutQuery } from "../conventions/arguments.ts";
import { parseCreate, patchedFields } from "../conventions/input.ts";
import { type Operation, patchSchema } from "../conventions/json-patch.ts";
import { boolean, object, string, toBoolean } from "../conventions/scalars.ts";
import { fieldsArgument, select } from "../conventions/view.ts";
import { type Found, findNode, findWorld, listable, nodeRoute, nodeTarget, visibleNode } from "./access.ts";
import { enrol, invalidParent } from "./editing.ts";
import { askNode } from "./object.ts";
import { commitPatch } from "./patching.ts";
import { childrenOf, type Node, nodes, shardSizes } from "./store.ts";
import { viewNode } from "./view.ts";

const CHILDREN_SINCE = 83;

export const updateArguments = {
  reset_interfaces: { schema: boolean, since: 45 },
};

export const maintenanceArguments = { reason: { schema: string(4096) } };

const viewWhole = (call: Call, { node, bridges }: Found) =>
  viewNode(call, node, bridges, select(nodes, call.version, "all"), true);

/** A parent may be given by name, and must be a node that the caller can see. */
async function resolveParent(call: Call, given: unknown): Promise<unknown> {
  if (typeof given !== "string" || call.version < CHILDREN_SINCE) return given;
  const parent = await visibleNode(call, given);
  if (!parent) throw invalidParent(given);
  return parent.uuid;
}

async function create(call: Call): Promise<Response> {
  const ownNode = call.access.allows("baremetal:node:create:self_owned_node");
  if (!ownNode) call.access.require("baremetal:node:create");
  queryArguments(call, {});
  const body = await readBody(call.request, object);
  if (body.parent_node) body.parent_node = await resolveParent(call, body.parent_node);
  const values = parseCreate(nodes, body, call.version);
  const project = call.caller.projectId;
  if (ownNode && project !== null) {
    if (values.owner && values.owner !== project) {
      throw invalid(
        "Cannot create a node as a project scoped admin with an owner other than your own project.",
      );
    }
    values.owner = project;
  }
  const created = await enrol(call, values, call.version);
  return json(viewWhole(call, created), 201, { Location: `${call.base}/v1/nodes/${created.node.uuid}` });
}

function authorizePatch(call: Call, node: Node, patch: Operation[]): void {
  const target = nodeTarget(node);
  const fields = patchedFields(nodes, patch, call.version);
  const skipsCleaning = patch.some(
    ({ path, value }) => path === "/automated_clean" && toBoolean(value) === false,
  );
  if (fields.size === 0) call.access.require("baremetal:node:update", target);
  for (const [name, field] of fields) {
    const rule =
      name === "automated_clean" && skipsCleaning ? "baremetal:node:disable_cleaning" : field.policy;
    call.access.require(rule ?? "baremetal:node:update", target);
  }
  const provisioned = fields.has("owner") && node.provision_state === "active";
  if (provisioned && !call.access.allows("baremetal:node:update_owner_provisioned", target)) {
    throw conflict(`Cannot update owner of node "${node.uuid}" while it is in state "active".`);
  }
}

async function update(call: Call): Promise<Response> {
  const world = await findWorld(call, call.param("node"));
  const { node, bridges } = world;
  const { reset_interfaces = false } = queryArguments(call, updateArguments);
  const patch = await readBody(call.request, patchSchema);
  authorizePatch(call, node, patch);
  if (reset_interfaces && !patch.some(({ path }) => path === "/driver")) {
    throw invalid("The reset_interfaces parameter can only be used when changing the node's driver.");
  }
  const reparenting = patch.findLast(({ path }) => path === "/parent_node");
  if (reparenting) reparenting.value = await resolveParent(call, reparenting.value);
  const request = { patch, version: call.version, resetInterfaces: reset_interfaces };
  return json(viewWhole(call, { node: await commitPatch(call, world, request), bridges }));
}

async function remove(call: Call): Promise<Response> {
  const { node } = await findNode(call, call.param("node"));
  if (!call.access.allows("baremetal:node:delete:self_owned_node", nodeTarget(node))) {
    call.access.require("baremetal:node:delete", nodeTarget(node));
  }
  queryArguments(call, {});
  await askNode(call, node.uuid, "delete", null);
  return empty(204);
}

export const nodeRoutes: Route[] = [
  { method: "POST", path: "/v1/nodes", policy: "baremetal:node:create", targeted: true, handle: create },
  nodeRoute("GET", "", "baremetal:node:get", async (call, { node, bridges }) => {
    const { fields } = queryArguments(call, { fields: fieldsArgument });
    return json(viewNode(call, node, bridges, select(nodes, call.version, fields ?? "all"), !fields));
  }),
  {
    method: "PATCH",
    path: "/v1/nodes/:node",
    policy: "baremetal:node:update",
    targeted: true,
    handle: update,
  },
  {
    method: "DELETE",
    path: "/v1/nodes/:node",
    policy: "baremetal:node:delete",
    targeted: true,
    handle: remove,
  },

  withoutQuery(
    nodeRoute("GET", "/children", "baremetal:node:get", { since: CHILDREN_SINCE }, async (call, { node }) =>
      json({
        children: await call.db.get(childrenOf(node.uuid, listable(call))),
        links: { href: `${call.base}/v1/nodes?parent_node=${node.uuid}`, rel: "children" },
      }),
    ),
  ),
  {
    method: "GET",
    path: "/v1/shards",
    since: 82,
    policy: "baremetal:shards:get",
    async handle(call) {
      queryArguments(call, {});
      return json({ shards: await call.db.get(shardSizes()) });
    },
  },

  nodeRoute("PUT", "/maintenance", "baremetal:node:set_maintenance", async (call, { node }) => {
    const { reason = null } = await actionArguments(call, maintenanceArguments);
    await askNode(call, node.uuid, "maintenance", { on: true, reason });
    return empty(202);
  }),
  withoutQuery(
    nodeRoute("DELETE", "/maintenance", "baremetal:node:clear_maintenance", async (call, { node }) => {
      await askNode(call, node.uuid, "maintenance", { on: false, reason: null });
      return empty(202);
    }),
  ),
];

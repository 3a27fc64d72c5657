/** Finds the node that a request names, as far as its caller may know of it. */
import { and, eq, or, type SQL, sql } from "drizzle-orm";
import { type Bridge, machineBridges } from "../../bridges/store.ts";
import { type ApiError, invalid } from "../../errors.ts";
import type { Call, GuardedRoute, Method } from "../../http/route.ts";
import type { Target } from "../../policy/evaluate.ts";
import { listedProject } from "../conventions/collection.ts";
import { isLogicalName, toUuid } from "../conventions/scalars.ts";
import { type Node, nodes } from "./store.ts";
import { nodeNotFound, readWorld, type World } from "./world.ts";

const NAMES_SINCE = 5;

export const nodeTarget = (node: Pick<Record<string, Target[string]>, "owner" | "lessee">): Target => ({
  "node.owner": node.owner,
  "node.lessee": node.lessee,
});

export function isNode(ident: string, version: number): SQL {
  const uuid = toUuid(ident);
  if (uuid) return eq(nodes.table.uuid, uuid);
  if (!isLogicalName(ident)) throw invalid(`Expected UUID or name for node_ident: ${ident}`);
  return version < NAMES_SINCE ? sql`false` : eq(nodes.table.name, ident);
}

const canSee = (call: Call, node: Node): boolean =>
  call.access.allows("baremetal:node:get", nodeTarget(node));

/** Another project's node does not exist. Outside a project, a refusal does not tell whether the node does. */
export function requireVisible(call: Call, node: Node | undefined, missing: () => ApiError): Node {
  if (call.caller.projectId === null)
    call.access.require("baremetal:node:get", nodeTarget(node ?? { owner: null, lessee: null }));
  if (!node || !canSee(call, node)) throw missing();
  return node;
}

/** Undefined if there is no such node, or the caller cannot see it. */
export async function visibleNode(call: Call, ident: string): Promise<Node | undefined> {
  const node = await call.db.get(nodes.one(isNode(ident, call.version)));
  return node && canSee(call, node) ? node : undefined;
}

export interface Found {
  node: Node;
  bridges: Bridge[];
}

export async function findNode(call: Call, ident: string): Promise<Found> {
  const [node, all] = await call.db.read(nodes.one(isNode(ident, call.version)), machineBridges());
  return { node: requireVisible(call, node, () => nodeNotFound(ident)), bridges: all };
}

/** The same, with all that a change to the node depends on. */
export async function findWorld(call: Call, ident: string): Promise<World> {
  const uuid = toUuid(ident) ?? sql`(select uuid from ${nodes.table} where ${isNode(ident, call.version)})`;
  const world = await readWorld(call.db, uuid);
  requireVisible(call, world?.node, () => nodeNotFound(ident));
  if (!world) throw nodeNotFound(ident);
  return world;
}

/** The condition on nodes that a list may draw on: all, or those of the caller's project that it can see. */
export function listable(call: Call, policy = "baremetal:node"): SQL | undefined {
  const project = listedProject(call, policy);
  if (project === null) return undefined;
  const visible = call.access.where(`${policy}:get`, nodeTarget(nodes.table));
  return and(or(eq(nodes.table.owner, project), eq(nodes.table.lessee, project)), visible);
}

type NodeHandler = (call: Call, found: Found) => Promise<Response>;

/** A route below `/v1/nodes/:node`. The handler runs only if the caller passes `policy` for that node. */
export function nodeRoute(
  method: Method,
  below: string,
  policy: string,
  ...rest: [NodeHandler] | [Pick<GuardedRoute, "since" | "earlier">, NodeHandler]
): GuardedRoute {
  const [versions, handle] = rest.length === 1 ? [{}, ...rest] : rest;
  return {
    ...versions,
    method,
    path: `/v1/nodes/:node${below}`,
    policy,
    targeted: true,
    async handle(call) {
      const found = await findNode(call, call.param("node"));
      call.access.require(policy, nodeTarget(found.node));
      return handle(call, found);
    },
  };
}

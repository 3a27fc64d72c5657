/** Finds the node that a request names, as far as its caller may know of it. */
import { and, eq, or, type SQL, sql } from "drizzle-orm";
import { type Bridge, bridges } from "../../bridges/store.ts";
import { type ApiError, invalid } from "../../errors.ts";
import type { Call, GuardedRoute, Method } from "../../http/route.ts";
import type { Target } from "../../policy/evaluate.ts";
import { isLogicalName, toUuid } from "../conventions/scalars.ts";
import { type Node, nodes } from "./store.ts";
import { nodeNotFound } from "./world.ts";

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

export const canSee = (call: Call, node: Node): boolean =>
  call.access.allows("baremetal:node:get", nodeTarget(node));

/** Another project's node does not exist. Outside a project there is nothing to conceal. */
export function requireVisible(call: Call, node: Node | undefined, missing: ApiError): Node {
  if (!node || (call.caller.projectId !== null && !canSee(call, node))) throw missing;
  call.access.require("baremetal:node:get", nodeTarget(node));
  return node;
}

export interface Found {
  node: Node;
  bridges: Bridge[];
}

export async function findNode(call: Call, ident: string): Promise<Found> {
  const [node, all] = await call.db.read(nodes.one(isNode(ident, call.version)), bridges.all());
  return { node: requireVisible(call, node, nodeNotFound(ident)), bridges: all };
}

/** The condition on nodes that a list may draw on: all, or those of the caller's project that it can see. */
export function listable(call: Call, resource: "node" | "port"): SQL | undefined {
  if (call.access.allows(`baremetal:${resource}:list_all`)) return undefined;
  const project = call.caller.projectId;
  call.access.require(`baremetal:${resource}:${project === null ? "list_all" : "list"}`);
  const visible = call.access.where(`baremetal:${resource}:get`, nodeTarget(nodes.table));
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

/** What ports, port groups and volumes share: each belongs to a node, whose owner and lessee decide access. */

import { eq, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { hasMany } from "../../db/planning.ts";
import { conflict, invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { findNode, listable, nodeTarget, requireVisible, visibleNode } from "../nodes/access.ts";
import { type Node, nodes } from "../nodes/store.ts";
import type { State } from "../provision/state-machine.ts";
import { type Custody, type Edit, identify, missing, type Names } from "./collection.ts";
import { type Filter, filter } from "./listing.ts";
import { commaList, logicalName, toUuid } from "./scalars.ts";
import { requireVersion } from "./versions.ts";

const NODE_NAMES_SINCE = 5;
const INSPECT_WAIT_SINCE = 39;
export const REWIRABLE_STATES: State[] = ["enroll", "inspecting", "inspect wait", "manageable"];

/** A condition on children, from one on their nodes. */
const onNodes = (where: SQL | undefined): SQL =>
  sql`node_uuid in (select uuid from ${nodes.table} where ${where})`;

/** The same, without first finding every such node. */
const ofNode = (where: SQL): SQL =>
  sql`exists (select 1 from ${nodes.table} where ${nodes.table.uuid} = node_uuid and ${where})`;

/** For an argument that names a parent, and so is applied before the rest. */
export const parentArgument: Filter = filter(logicalName, 1, () => undefined);

export const placementFilters = (shardSince: number): Record<string, Filter> => ({
  shard: filter(commaList, shardSince, (shards) => onNodes(isAmong(nodes.table.shard, shards))),
  // The default group has an empty name, which a `commaList` would drop.
  conductor_groups: filter(v.string(), 1, (groups) =>
    onNodes(
      isAmong(
        nodes.table.conductor_group,
        groups.split(",").map((group) => group.trim().toLowerCase()),
      ),
    ),
  ),
});

/** The node that a list is confined to, by its path or its query. */
export function listedNode(call: Call): string | null {
  const query = call.url.searchParams;
  return call.param("node") || query.get("node_uuid") || query.get("node");
}

/** A caller who may not create a child on the node cannot tell whether the node exists. */
export async function admitToNode(call: Call, policy: string, ident: string, body: JsonObject) {
  const node = await visibleNode(call, ident);
  call.access.require(`${policy}:create`, node ? nodeTarget(node) : {});
  if (!node) throw invalid(`Node ${ident} could not be found.`);
  return { body: { ...body, node_uuid: node.uuid }, holder: node };
}

export const ofNodes = <Own extends Fields>(names: Names<Own>): Custody<Own, Node> => ({
  listAction: "list",
  filters: { node: parentArgument },

  async list(call) {
    const ident = listedNode(call);
    if (ident && !call.param("node") && !toUuid(ident)) requireVersion(call, NODE_NAMES_SINCE);
    const parent = ident ? (await findNode(call, ident)).node : undefined;
    const held = listable(call, names.policy);
    const checksEach = held && (parent || (await call.db.get(hasMany(nodes.table, held))));
    return {
      visible: held && (checksEach ? ofNode(held) : onNodes(held)),
      within: [parent && sql`node_uuid = ${parent.uuid}`],
    };
  },

  async find(call, ident, action) {
    const where = identify(names, ident);
    const [row, node] = await call.db.read(
      names.resource.one(where),
      nodes.one(eq(nodes.table.uuid, sql`(select node_uuid from ${names.resource.table} where ${where})`)),
    );
    const holder = requireVisible(call, node, () => missing(names.noun, ident));
    if (!row) throw missing(names.noun, ident);
    call.access.require(`${names.policy}:${action}`, nodeTarget(holder));
    return { row, holder };
  },

  async admit(call, body) {
    const uuid = typeof body.node_uuid === "string" && toUuid(body.node_uuid);
    if (!uuid) throw invalid("Invalid node_uuid: expected the UUID of a node");
    return admitToNode(call, names.policy, uuid, body);
  },

  projects: ({ holder }) => [holder.owner, holder.lessee],
});

/** Makes an update depend on its node as it was read. If the row moves, its new node becomes the holder. */
export async function followNode<Own extends Fields>(edit: Edit<Own, Node>, policy: string): Promise<void> {
  const { node_uuid: moved }: JsonObject = edit.changes;
  edit.writes.push(nodes.unchanged(edit.holder));
  if (typeof moved !== "string") return;
  const node = await visibleNode(edit.call, moved);
  if (!node || node.owner !== edit.holder.owner) {
    throw invalid(`Unable to apply the requested node_uuid '${moved}': no such node has the same owner.`);
  }
  edit.call.access.require(`${policy}:update`, nodeTarget(node));
  edit.holder = node;
  edit.writes.push(nodes.unchanged(node));
}

export const isRewirable = (node: Node): boolean =>
  node.maintenance || REWIRABLE_STATES.includes(node.provision_state);

export function refuseDuringInspection(call: Call, node: Node, what: string): void {
  if (node.provision_state === "inspecting" && call.version >= INSPECT_WAIT_SINCE) {
    throw conflict(`Cannot update ${what} on node "${node.uuid}" while it is in state "inspecting".`);
  }
}

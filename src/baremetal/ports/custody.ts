/** How a port differs from a node's other children in the ways that it is named and listed. */

import { sql } from "drizzle-orm";
import { ApiError, invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import type { Custody, OwnOf } from "../conventions/collection.ts";
import { since } from "../conventions/description.ts";
import { filter } from "../conventions/listing.ts";
import {
  admitToNode,
  listedNode,
  ofNodes,
  parentArgument,
  placementFilters,
} from "../conventions/node-children.ts";
import { string, toUuid } from "../conventions/scalars.ts";
import { requireVersion } from "../conventions/versions.ts";
import type { Node } from "../nodes/store.ts";
import { inGroup, PORTGROUP_LISTS_SINCE, portgroupCollection } from "../portgroups/rules.ts";
import { ports } from "./store.ts";

const SHARD_FILTER_SINCE = 82;
const NODE_IDENT_SINCE = 94;

export const portNames = {
  resource: ports,
  path: "ports",
  noun: "Port",
  subject: "port",
  policy: "baremetal:port",
};
const custody = ofNodes(portNames);

const filters = {
  ...placementFilters(SHARD_FILTER_SINCE),
  node: parentArgument,
  node_uuid: parentArgument,
  portgroup: parentArgument,
  description_contains: filter(string(255), 1, (text) => sql`instr(lower(description), lower(${text})) > 0`),
};

function checkCombination(call: Call, group: string | null): void {
  const query = call.url.searchParams;
  const node = listedNode(call);
  if (query.has("node_uuid") && !toUuid(query.get("node_uuid") ?? ""))
    throw invalid("Invalid node_uuid: expected a UUID");
  if (group) requireVersion(call, PORTGROUP_LISTS_SINCE);
  if ([node, group, query.get("shard")].filter(Boolean).length > 1) {
    throw new ApiError(
      403,
      "Operation not permitted: ports are filtered by only one of node, portgroup and shard.",
    );
  }
  if (query.get("conductor_groups") && (node || group || query.get("address"))) {
    throw invalid("Filtering by conductor_groups cannot be combined with a node, a portgroup or an address.");
  }
}

export const portCustody: Custody<OwnOf<typeof ports>, Node> = {
  ...custody,
  filters,

  async list(call) {
    const ident = call.param("portgroup") || call.url.searchParams.get("portgroup");
    checkCombination(call, ident);
    const group = ident ? (await portgroupCollection.custody.find(call, ident, "get")).row : undefined;
    const { visible, within = [] } = await custody.list(call);
    return { visible, within: [...within, group && inGroup(group)] };
  },

  async find(call, ident, action) {
    if (action === "delete" && !toUuid(ident)) throw invalid(`Expected UUID for port_uuid: ${ident}`);
    return custody.find(call, ident, action);
  },

  admits: () => ({
    node_uuid: s.uuid,
    node_ident: since(NODE_IDENT_SINCE, s.noted("The node's name or UUID, in place of `node_uuid`.", s.text)),
  }),

  async admit(call, { node_ident: ident, ...body }) {
    // Even a default value is refused below its field's version.
    for (const name of Object.keys(body))
      if (ports.field(name)?.input) requireVersion(call, ports.field(name)?.since);
    if (ident === undefined) return custody.admit(call, body);
    if (typeof ident !== "string" || "node_uuid" in body)
      throw invalid("A port needs either node_uuid or node_ident.");
    requireVersion(call, NODE_IDENT_SINCE);
    return admitToNode(call, portNames.policy, ident, body);
  },
};

/** The rules for ports. They are plain catalogue writes, guarded on the node whose state allowed them. */
import { ApiError, conflict, invalid } from "../../errors.ts";
import type { Collection, OwnOf } from "../conventions/collection.ts";
import {
  followNode,
  isRewirable,
  REWIRABLE_STATES,
  refuseDuringInspection,
} from "../conventions/node-children.ts";
import { requireVersion } from "../conventions/versions.ts";
import { followPort, releasePort } from "../networking/consequences.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { PORTGROUP_LISTS_SINCE } from "../portgroups/rules.ts";
import { portCustody, portNames } from "./custody.ts";
import { checkMembership, type PortEdit } from "./membership.ts";
import type { Port, ports } from "./store.ts";

const CONNECTIVITY = ["portgroup_uuid", "pxe_enabled", "local_link_connection", "physical_network"];
const NETWORK_TYPE_SINCE = 64;

/** A link to an OVN VTEP switch came in one version and went in another. */
const hasVtepLinks = (version: number) => version >= 90 && version < 105;
const isVtepLink = (port: Partial<Port>) => port.local_link_connection?.["vtep-logical-switch"] !== undefined;

function checkLink({ call, row, before, changes, patch }: PortEdit): void {
  const link = row.local_link_connection;
  if (before ? patch.some(({ path }) => path === "/local_link_connection/network_type") : link.network_type) {
    requireVersion(call, NETWORK_TYPE_SINCE);
  }
  if (isVtepLink(changes) && !hasVtepLinks(call.version)) {
    throw new ApiError(406, "Request not acceptable. Only API versions 1.90 to 1.104 have VTEP switches.");
  }
  if (!before && row.is_smartnic && changes.local_link_connection && !(link.port_id && link.hostname)) {
    throw invalid("Smart NIC port must have port_id and hostname in local_link_connection");
  }
}

/** The running work has told its bridge which addresses to boot. */
function refuseDuringWork(node: Node, action: string): void {
  if (node.work && node.work.kind !== "power") {
    throw conflict(
      `Cannot ${action} a port of node ${node.uuid} while it is in state "${node.provision_state}".`,
    );
  }
}

function checkNodeAllows(node: Node, { call, row, changes }: PortEdit): void {
  refuseDuringInspection(call, node, `port "${row.uuid}"`);
  const moves = "address" in changes || "node_uuid" in changes;
  if (moves) refuseDuringWork(node, "readdress or move");
  if (moves && !node.maintenance && (node.provision_state === "active" || node.instance_uuid)) {
    throw conflict(
      `Cannot update hardware address for port ${row.uuid} as node ${node.uuid} is active or has instance UUID assigned`,
    );
  }
  if (CONNECTIVITY.some((name) => name in changes) && !isRewirable(node)) {
    throw conflict(
      `Port ${row.uuid} can not have any connectivity attributes (${CONNECTIVITY.join(", ")}) updated unless ` +
        `node ${node.uuid} is in one of the states ${REWIRABLE_STATES.join(", ")}, or in maintenance mode.`,
    );
  }
}

export const portCollection: Collection<OwnOf<typeof ports>, Node> = {
  ...portNames,
  custody: portCustody,
  detailRoute: true,
  alsoUnder: { "/v1/nodes/:node/ports": 1, "/v1/portgroups/:portgroup/ports": PORTGROUP_LISTS_SINCE },

  view(call, port, shown) {
    if ("local_link_connection" in shown && isVtepLink(port) && !hasVtepLinks(call.version))
      shown.local_link_connection = {};
  },

  async save(edit) {
    checkLink(edit);
    const source = edit.holder;
    if (edit.before) await followNode(edit, portNames.policy);
    await checkMembership(edit);
    if (edit.before) checkNodeAllows(source, edit);
    await followPort(edit);
  },

  async remove(edit) {
    const { row, holder: node, writes } = edit;
    refuseDuringWork(node, "delete");
    if (row.vif && !node.maintenance)
      throw conflict(`Cannot delete the port ${row.uuid} as it is bound to VIF ${row.vif} for use.`);
    writes.push(nodes.unchanged(node));
    await releasePort(edit);
  },
};

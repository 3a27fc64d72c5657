/** The rules for ports. They are plain catalogue writes, guarded on the node whose state allowed them. */
import type { Plan } from "../../db/change.ts";
import { type ApiError, conflict, invalid } from "../../errors.ts";
import type { Node } from "../nodes/store.ts";
import { nodes } from "../nodes/store.ts";
import { portEntry } from "../notifications.ts";
import type { State } from "../provision/state-machine.ts";
import { type Port, ports } from "./store.ts";

const CONNECTIVITY = ["pxe_enabled", "local_link_connection", "physical_network"];
const REWIRABLE_STATES: State[] = ["enroll", "inspecting", "inspect wait", "manageable"];

function duplicatePort(port: Port, columns: string): ApiError {
  if (columns === "ports.address") return conflict(`A port with MAC address ${port.address} already exists.`);
  if (columns === "ports.name") return conflict(`A port with name ${port.name} already exists.`);
  return conflict(`A port with UUID ${port.uuid} already exists.`);
}

function checkSmartNic({ is_smartnic, local_link_connection: link }: Port): void {
  if (is_smartnic && !(link.port_id && link.hostname)) {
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

export function planCreate(node: Node, values: Partial<Port>): Plan<Port> {
  const port = ports.build({ ...values, uuid: values.uuid || crypto.randomUUID() });
  checkSmartNic(port);
  return {
    writes: [ports.insert(port)],
    entries: [portEntry("create", port, node)],
    result: port,
    onDuplicate: (columns) => duplicatePort(port, columns),
  };
}

export function planUpdate(node: Node, port: Port, changes: Partial<Port>): Plan<Port> {
  const changed = Object.keys(changes);
  if (changed.length === 0) return { writes: [], entries: [], result: port };
  const moves = changed.includes("address") || changed.includes("node_uuid");
  if (moves) refuseDuringWork(node, "readdress or move");
  if (moves && !node.maintenance && (node.provision_state === "active" || node.instance_uuid)) {
    throw conflict(
      `Cannot update hardware address for port ${port.uuid} as node ${node.uuid} is active or has instance UUID assigned`,
    );
  }
  if (
    changed.some((name) => CONNECTIVITY.includes(name)) &&
    !node.maintenance &&
    !REWIRABLE_STATES.includes(node.provision_state)
  ) {
    throw conflict(
      `Port ${port.uuid} can not have any connectivity attributes (${CONNECTIVITY.join(", ")}) updated unless ` +
        `node ${node.uuid} is in one of the states ${REWIRABLE_STATES.join(", ")}, or in maintenance mode.`,
    );
  }
  const { row, writes } = ports.update(port, changes);
  checkSmartNic(row);
  return {
    writes: [nodes.unchanged(node), ...writes],
    entries: [portEntry("update", row, node)],
    result: row,
    onDuplicate: (columns) => duplicatePort(row, columns),
  };
}

export function planDelete(node: Node, port: Port): Plan<undefined> {
  refuseDuringWork(node, "delete");
  return {
    writes: [nodes.unchanged(node), ...ports.remove(port)],
    entries: [portEntry("delete", port, node)],
    result: undefined,
  };
}

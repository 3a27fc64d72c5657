/** The change log entries of the bare metal API, under upstream's notification names. */
import type { Entry } from "../changelog/store.ts";
import type { JsonObject } from "../json.ts";
import type { Node } from "./nodes/store.ts";
import type { Port } from "./ports/store.ts";

export function nodeEntry(type: string, node: Node, more: JsonObject = {}): Entry {
  const {
    uuid,
    name,
    driver,
    provision_state,
    target_provision_state,
    power_state,
    maintenance,
    last_error,
  } = node;
  return {
    type,
    resourceId: uuid,
    projects: [node.owner, node.lessee],
    payload: {
      uuid,
      name,
      driver,
      provision_state,
      target_provision_state,
      power_state,
      maintenance,
      last_error,
      ...more,
    },
  };
}

export function portEntry(action: "create" | "update" | "delete", port: Port, node: Node): Entry {
  const { uuid, address, node_uuid, pxe_enabled } = port;
  return {
    type: `baremetal.port.${action}.end`,
    resourceId: uuid,
    projects: [node.owner, node.lessee],
    payload: { uuid, address, node_uuid, pxe_enabled },
  };
}

/** A node has changed its conductor group. */
export const NODE_MOVED = "rackwire.node.move";

/** The entries after which a bridge's list of MAC addresses may differ. */
export const ADDRESS_CHANGES = [
  NODE_MOVED,
  ...["create", "update", "delete"].map((action) => `baremetal.port.${action}.end`),
];

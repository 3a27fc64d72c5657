/** The change log entries of the bare metal API, under upstream's notification names. */
import type { Entry } from "../changelog/store.ts";
import { type JsonObject, textOrNull } from "../json.ts";
import type { Resource } from "../resources/resource.ts";
import type { Node } from "./nodes/store.ts";
import { type Port, ports } from "./ports/store.ts";

/** No document is among them, since any may hold a secret. */
const NODE_PAYLOAD = [
  "uuid",
  "name",
  "driver",
  "provision_state",
  "target_provision_state",
  "power_state",
  "target_power_state",
  "maintenance",
  "instance_uuid",
  "owner",
  "lessee",
  "last_error",
] as const;

export function nodeEntry(type: string, node: Node, more: JsonObject = {}): Entry {
  return {
    type,
    resourceId: node.uuid,
    relatedId: textOrNull(more.vif),
    projects: [node.owner, node.lessee],
    payload: { ...Object.fromEntries(NODE_PAYLOAD.map((name) => [name, node[name]])), ...more },
  };
}

export type RowAction = "create" | "update" | "delete";

/** The entry for a port, a runbook and the like. It leaves out documents, since any of them may hold a secret. */
export function rowEntry(
  subject: string,
  action: RowAction,
  resource: Pick<Resource, "entries">,
  row: JsonObject,
  projects: (string | null)[],
): Entry {
  const plain = resource.entries.filter(
    ([, field]) => !field.internal && !["json", "time"].includes(field.type),
  );
  return {
    type: `baremetal.${subject}.${action}.end`,
    resourceId: String(row.uuid),
    relatedId: textOrNull(row.node_uuid),
    projects,
    payload: Object.fromEntries(plain.map(([name]) => [name, row[name]])),
  };
}

export const portEntry = (action: RowAction, port: Port, node: Node): Entry =>
  rowEntry("port", action, ports, port, [node.owner, node.lessee]);

/** For a row that goes along with its node, or with the node's instance. */
export const removalEntry = (subject: string, { uuid }: { uuid: string }, node: Node): Entry => ({
  type: `baremetal.${subject}.delete.end`,
  resourceId: uuid,
  relatedId: node.uuid,
  projects: [node.owner, node.lessee],
  payload: { uuid, node_uuid: node.uuid },
});

/** A node has changed its conductor group. */
export const NODE_MOVED = "rackwire.node.move";

/** A node has changed its network interface. */
export const NODE_REWIRED = "rackwire.node.rewire";

/** The entries after which a bridge's list of MAC addresses may differ. */
export const ADDRESS_CHANGES = [
  NODE_MOVED,
  NODE_REWIRED,
  ...["create", "update", "delete"].map((action) => `baremetal.port.${action}.end`),
];

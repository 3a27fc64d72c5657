import { eq } from "drizzle-orm";
import { document, flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { groups } from "../groups/store.ts";
import type { NodeParameters } from "../parameters/parameter-schema.ts";

export const nodes = new Resource({
  table: "cluster_nodes",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    /** The bridge that runs on it. It may have been revoked. */
    bridge: text({ index: true }),
    group_uuid: text({ index: true, references: () => groups.table.uuid }),
    primary_ip: text(),
    /** For migration and disk traffic. */
    secondary_ip: text(),
    offline: flag(false),
    drained: flag(false),
    master_candidate: flag(true),
    master_capable: flag(true),
    vm_capable: flag(true),
    powered: flag(true),
    /** The bare metal node that it is, by name or uuid. */
    machine: optionalText(),
    ndparams: json<Partial<NodeParameters>>({}),
    hv_state: document(),
    disk_state: document(),
    tags: json<string[]>([]),
  },
});

export type Node = RowOf<typeof nodes>;

export const nodeByUuid = (uuid: string) => nodes.one(eq(nodes.table.uuid, uuid));

/** The `bridge` of an imported node, until its host reports. */
export const NO_BRIDGE = "";

type Known = Pick<Node, "name" | "primary_ip">;

/** They have one address, or one name is the other cut short at a dot. */
export const seemOneHost = (one: Known, other: Known): boolean =>
  one.primary_ip === other.primary_ip ||
  one.name.startsWith(`${other.name}.`) ||
  other.name.startsWith(`${one.name}.`);

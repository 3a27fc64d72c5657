import { eq, or } from "drizzle-orm";
import { choice, document, json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import type {
  DiskParameters,
  InstancePolicy,
  NicParameters,
  NodeParameters,
} from "../parameters/parameter-schema.ts";

export const groups = new Resource({
  table: "cluster_groups",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    alloc_policy: choice<"preferred" | "last_resort" | "unallocable">("preferred"),
    ndparams: json<Partial<NodeParameters>>({}),
    diskparams: json<DiskParameters>({}),
    ipolicy: json<Partial<InstancePolicy>>({}),
    hv_state: document(),
    disk_state: document(),
    /** How each connected network, by its uuid, reaches the group's nodes. */
    networks: json<Record<string, NicParameters>>({}),
    tags: json<string[]>([]),
  },
});

export type Group = RowOf<typeof groups>;

export const groupNamed = (name: string) =>
  groups.one(or(eq(groups.table.name, name), eq(groups.table.uuid, name)));

import { eq } from "drizzle-orm";
import { index, primaryKey, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import { choice, flag, json, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import type { Disk } from "../disks/disk-schema.ts";
import { nodes } from "../nodes/store.ts";
import type { BackendParameters, NicParameters, Parameters } from "../parameters/parameter-schema.ts";

export interface Nic {
  uuid: string;
  name: string | null;
  mac: string;
  ip: string | null;
  /** The uuid of a Ganeti network, or with `port` of a Neutron one. */
  network: string | null;
  /** Its Neutron port. */
  port?: string;
  nicparams: Partial<NicParameters>;
}

const onNode = { references: () => nodes.table.uuid };

export const instances = new Resource({
  table: "cluster_instances",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    /** The one node that may run it. */
    primary_node: text({ index: true, ...onNode }),
    secondary_node: optionalText({ index: "sparse", ...onNode }),
    /** The node that it is moving to, where it takes up room already. */
    target_node: optionalText({ index: "sparse", ...onNode }),
    os: text(),
    hypervisor: choice<Hypervisor>("kvm"),
    hvparams: json<Parameters>({}),
    beparams: json<Partial<BackendParameters>>({}),
    osparams: json<Record<string, string>>({}),
    /** Sealed JSON: its private OS parameters. */
    sealed: optionalText(),
    admin_state: choice<"up" | "down" | "offline">("down"),
    admin_state_source: choice<"admin" | "user">("admin"),
    disk_template: choice<DiskTemplate>("diskless"),
    disks: json<Disk[]>([]),
    disks_active: flag(false),
    nics: json<Nic[]>([]),
    network_port: optionalInteger(),
    /** It only reserves resources so far. */
    forthcoming: flag(false),
    tags: json<string[]>([]),
  },
});

export type Instance = RowOf<typeof instances>;

export const instanceByUuid = (uuid: string) => instances.one(eq(instances.table.uuid, uuid));

/** What only one instance may hold. `saveInstance` keeps these in step with the instances. */
export const claims = sqliteTable(
  "cluster_claims",
  {
    /** `mac`, `port`, `ip/<network's uuid>` or `minor/<node's uuid>`. */
    pool: textColumn().notNull(),
    value: textColumn().notNull(),
    instance: textColumn().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.pool, table.value] }),
    index("cluster_claims_instance").on(table.instance),
  ],
);

export type Claim = [pool: string, value: string];

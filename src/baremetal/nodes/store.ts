import { and, eq, isNotNull, lt, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import type { BootMode } from "../../bridges/protocol/commands.ts";
import type { Query } from "../../db/database.ts";
import {
  choice,
  document,
  type Field,
  flag,
  integer,
  json,
  optionalFlag,
  optionalText,
  text,
  time,
} from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { chassis } from "../chassis/store.ts";
import { boolean, object, string, uuid, integer as wholeNumber } from "../conventions/scalars.ts";
import { INTERFACE_NAMES, INTERFACES, type InterfaceField } from "../drivers/hardware-types.ts";
import type { State } from "../provision/state-machine.ts";
import type { AgentSession, NodeWork } from "../provision/stored-work.ts";
import { networkData } from "./network-data-schema.ts";

export type PowerState = "power on" | "power off";

const short = string(255);
const long = string(4096);
const update = (rule: string) => `baremetal:node:update${rule}`;

export const conductorGroup = v.pipe(
  short,
  v.regex(/^[\w.-]*$/, "expected only letters, digits, dots, dashes and underscores"),
  v.toLowerCase(),
);

const isSize = (value: unknown) => v.is(v.nullish(v.pipe(wholeNumber, v.minValue(0))), value);
const properties = v.pipe(
  object,
  v.check(
    ({ local_gb, memory_mb }) => isSize(local_gb) && isSize(memory_mb),
    "local_gb and memory_mb should be non-negative integers",
  ),
);

// `Object.fromEntries` forgets the keys' type.
const interfaceFields = Object.fromEntries(
  INTERFACE_NAMES.map((name) => [
    `${name}_interface`,
    optionalText({ input: short, since: INTERFACES[name], policy: update(":driver_interfaces") }),
  ]),
) as Record<InterfaceField, Field<string | null>>;

/** The conditions of partial indexes, as text for `sql.raw`. */
export const IS_GROUPED = "conductor_group != ''";
export const IS_FREE = "provision_state = 'available' and instance_uuid is null";

export const nodes = new Resource({
  table: "nodes",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    name: optionalText({
      input: short,
      since: 5,
      unique: true,
      summary: true,
      policy: update(":name"),
    }),
    description: optionalText({ input: long, since: 51 }),
    extra: document({ input: object, policy: update("_extra") }),
    properties: document({ input: properties, policy: update(":properties") }),
    resource_class: optionalText({ input: string(80), since: 21, filter: 21, index: "sparse" }),
    owner: optionalText({ input: short, since: 50, filter: 50, index: "sparse", policy: update(":owner") }),
    lessee: optionalText({ input: short, since: 65, filter: 65, index: "sparse", policy: update(":lessee") }),
    shard: optionalText({ input: short, since: 82, index: "sparse", policy: update(":shard") }),
    network_data: document({ input: networkData, since: 66, policy: update(":network_data") }),

    driver: text({
      input: short,
      required: true,
      index: true,
      policy: update(":driver_interfaces"),
    }),
    driver_info: document({ input: object, policy: update(":driver_info") }),
    driver_internal_info: document({ since: 3 }),
    ...interfaceFields,
    conductor_group: text({
      input: conductorGroup,
      since: 46,
      policy: update(":conductor_group"),
    }),
    conductor: optionalText({ virtual: true, since: 49 }),
    reservation: optionalText(),

    instance_uuid: optionalText({
      input: uuid,
      filter: 1,
      unique: true,
      index: "sparse",
      summary: true,
      policy: update(":instance_uuid"),
    }),
    instance_name: optionalText({
      input: v.pipe(short, v.nonEmpty("expected a name")),
      since: 104,
      index: "sparse",
      policy: update("_instance_info"),
    }),
    instance_info: document({ input: object, policy: update("_instance_info") }),

    provision_state: choice<State>("enroll", { summary: true, index: true }),
    target_provision_state: choice<State | null>(null),
    provision_updated_at: time(),
    last_error: optionalText(),
    clean_step: document({ since: 7 }),
    deploy_step: document({ since: 44 }),
    automated_clean: optionalFlag({ input: boolean, since: 47 }),
    inspection_started_at: time({ since: 6 }),
    inspection_finished_at: time({ since: 6 }),

    power_state: choice<PowerState | null>(null, { summary: true }),
    target_power_state: choice<PowerState | null>(null),
    boot_mode: choice<BootMode | null>(null, { since: 75 }),

    maintenance: flag(false, {
      input: boolean,
      filter: 1,
      summary: true,
      policy: "baremetal:node:set_maintenance",
    }),
    maintenance_reason: optionalText(),
    fault: optionalText({ since: 42, index: "sparse" }),
    protected: flag(false, { input: boolean, only: "update", since: 48 }),
    protected_reason: optionalText({ input: long, only: "update", since: 48 }),
    retired: flag(false, { input: boolean, since: 61, filter: 1, policy: update(":retired") }),
    retired_reason: optionalText({ input: long, since: 61, policy: update(":retired") }),

    allocation_uuid: optionalText({ since: 52 }),
    chassis_uuid: optionalText({
      input: uuid,
      filter: 1,
      index: "sparse",
      references: () => chassis.table.uuid,
      policy: update(":chassis_uuid"),
    }),
    parent_node: optionalText({
      input: uuid,
      since: 83,
      index: "sparse",
      policy: update(":parent_node"),
    }),
    traits: json<string[]>([], { since: 37 }),
    console_enabled: flag(false, { input: boolean, only: "create" }),
    disable_power_off: flag(false, { input: boolean, since: 95, policy: update(":disable_power_off") }),
    target_raid_config: document({ since: 12 }),
    raid_config: document({ since: 12 }),
    health: optionalText({ since: 109 }),
    secure_boot: optionalFlag({ since: 75 }),
    service_step: document({ since: 87 }),

    /** The unmasked `driver_info` and `instance_info`, sealed; null if masking hid nothing. */
    driver_secrets: optionalText({ internal: true }),
    instance_secrets: optionalText({ internal: true }),
    /** The R2 key of the instance's config drive. */
    config_drive: optionalText({ internal: true }),
    /** Spreads nodes over the bridges of their group. */
    placement: integer({ internal: true }),
    work: json<NodeWork | null>(null, { internal: true }),
    /** The bridge that the running work is tied to. Set exactly when `work` is. */
    work_bridge: optionalText({ internal: true, index: "sparse" }),
    agent: json<AgentSession | null>(null, { internal: true }),
  },
  partialIndexes: [
    { name: "grouped", on: "conductor_group", where: IS_GROUPED },
    { name: "free", on: "resource_class", where: IS_FREE },
    { name: "in_maintenance", on: "id", where: "maintenance = 1" },
    { name: "retired", on: "id", where: "retired = 1" },
  ],
});

export type Node = RowOf<typeof nodes>;

export const nodeByUuid = (id: string | SQL) => nodes.one(eq(nodes.table.uuid, id));

export const hasWork = (id: string): Query<boolean> => ({
  statement: sql`select 1 from ${nodes.table} where uuid = ${id} and work_bridge is not null`,
  decode: (rows) => rows.length > 0,
});

/** A random choice if there are more than `limit`, so that repeated calls reach them all. */
function busyNodes(where: SQL, limit: number): Query<string[]> {
  const busy = and(isNotNull(nodes.table.work_bridge), where);
  return {
    statement: sql`select uuid from ${nodes.table} where ${busy} order by random() limit ${limit}`,
    decode: (rows) => rows.map((row) => String(row.uuid)),
  };
}

export const nodesWaitingOn = (bridge: string, limit: number, among?: SQL) =>
  busyNodes(sql`${and(eq(nodes.table.work_bridge, bridge), among)}`, limit);

export const nodesQuietSince = (ms: number, limit: number) =>
  busyNodes(lt(nodes.table.updated_at, ms), limit);

export const childrenOf = (parent: string, visible: SQL | undefined): Query<string[]> => ({
  statement: sql`select uuid from ${nodes.table} where ${and(eq(nodes.table.parent_node, parent), visible)} order by id`,
  decode: (rows) => rows.map((row) => String(row.uuid)),
});

/** Children of a deleted node become ordinary nodes, or no list would show them. */
export const detachChildren = (parent: string): SQL =>
  sql`update ${nodes.table} set parent_node = null, revision = revision + 1, updated_at = ${Date.now()} where parent_node = ${parent}`;

export const shardSizes = (): Query<{ name: string; count: number }[]> => ({
  statement: sql`select shard, count(*) as count from ${nodes.table} group by shard order by shard nulls last`,
  decode: (rows) => rows.map((row) => ({ name: String(row.shard ?? "None"), count: Number(row.count) })),
});

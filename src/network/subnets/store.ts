import { sql } from "drizzle-orm";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { flag, json, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { byName, named, searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { parentNetwork } from "../networks/store.ts";
import { segments } from "../segments/store.ts";
import { subnetPools } from "../subnetpools/store.ts";
import {
  allocationPools,
  hostRoutes,
  ipVersion,
  ipv6Mode,
  serviceTypes,
  subnetCidr,
} from "./input-schema.ts";

export type AllocationPool = v.InferOutput<typeof allocationPools>[number];
export type HostRoute = v.InferOutput<typeof hostRoutes>[number];

const fixed = { only: "create", ...searchable } as const;

export const subnets = new Resource({
  table: "subnets",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    network_id: parentNetwork,
    ip_version: ipVersion,
    cidr: text({
      input: subnetCidr,
      ...fixed,
    }),
    gateway_ip: optionalText({ input: v.nullable(is.ip), ...searchable }),
    allocation_pools: json<AllocationPool[]>([], { input: allocationPools }),
    enable_dhcp: flag(true, { input: is.boolean, ...searchable }),
    dns_nameservers: json<string[]>([], { input: is.orEmpty(is.uniqueList(is.ip)) }),
    host_routes: json<HostRoute[]>([], { input: hostRoutes }),
    ipv6_ra_mode: optionalText({ input: ipv6Mode, ...fixed }),
    ipv6_address_mode: optionalText({ input: ipv6Mode, ...fixed }),
    /** The device owners that it serves. Empty means all. */
    service_types: json<string[]>([], {
      input: serviceTypes,
    }),
    dns_publish_fixed_ip: flag(false, { input: is.boolean }),
    segment_id: optionalText({
      input: v.nullable(is.uuid),
      index: "sparse",
      references: () => segments.table.uuid,
      ...searchable,
    }),
    subnetpool_id: optionalText({
      input: v.nullable(is.uuid),
      index: "sparse",
      references: () => subnetPools.table.uuid,
      ...fixed,
    }),
    external: flag(false, { as: "router:external", virtual: true, filterable: true }),
    prefixlen: optionalInteger({ input: is.integer(0), only: "create", virtual: true }),
    use_default_subnetpool: flag(false, { input: is.boolean, only: "create", virtual: true }),
  },
  partialIndexes: [byName],
});

export type Subnet = RowOf<typeof subnets>;

export const subnetsOn = (networkIds: string[]): Query<Subnet[]> =>
  subnets.all(isAmong(subnets.table.network_id, [...new Set(networkIds)]));

/** The little that a pool needs to know of a subnet that was cut from it. */
export type Cut = Pick<Subnet, "cidr" | "project_id" | "subnetpool_id">;

export const cutsOf = (poolIds: string[]): Query<Cut[]> => ({
  statement: sql`select cidr, project_id, subnetpool_id from ${subnets.table}
    where ${isAmong(subnets.table.subnetpool_id, poolIds)}`,
  decode: (rows) =>
    rows.map((row) => ({
      cidr: String(row.cidr),
      project_id: String(row.project_id),
      subnetpool_id: String(row.subnetpool_id),
    })),
});

import { type SQL, sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text as textColumn,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { flag, json, optionalFlag, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { agents, zoneHints } from "../agents/store.ts";
import { byName, named, searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { flavors } from "../flavors/store.ts";
import { ipAllocations } from "../ipam/store.ts";
import { type FixedIp, ports } from "../ports/store.ts";
import { hostRoutes } from "../subnets/input-schema.ts";
import { type HostRoute, subnets } from "../subnets/store.ts";
import { type GatewayInfo, gatewayInfo } from "./input-schema.ts";

/** Null leaves it as it is, so a stored row never holds one. */
const choosable = optionalFlag({ input: v.nullable(is.boolean) });

export const routers = new Resource({
  table: "routers",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    admin_state_up: flag(true, { input: is.boolean, ...searchable }),
    status: text(searchable),
    enable_snat: flag(true, searchable),
    ha: choosable,
    enable_default_route_ecmp: choosable,
    enable_default_route_bfd: choosable,
    routes: json<HostRoute[]>([], { input: hostRoutes, only: "update" }),
    flavor_id: optionalText({
      input: v.nullable(is.string()),
      only: "create",
      sortable: true,
      index: "sparse",
      references: () => flavors.table.uuid,
    }),
    availability_zone_hints: json<string[]>([], { input: zoneHints, only: "create" }),
    availability_zones: json<string[]>([], { virtual: true }),
    /** The gateway's. It is shown and set within `external_gateway_info`. */
    qos_policy_id: optionalText({ internal: true, virtual: true }),
    external_gateway_info: json<GatewayInfo | null>(null, { input: gatewayInfo, virtual: true }),
    external_gateways: json<{ network_id: string; external_fixed_ips: FixedIp[] }[]>([], { virtual: true }),
  },
  partialIndexes: [byName],
});

export type Router = RowOf<typeof routers>;

const routerId = () =>
  textColumn()
    .notNull()
    .references(() => routers.table.uuid);

/** Every change here bumps the router, so a guard on its revision covers the whole set. */
export const routerPorts = sqliteTable(
  "router_ports",
  {
    port_id: textColumn()
      .primaryKey()
      .references(() => ports.table.uuid),
    router_id: routerId(),
    network_id: textColumn().notNull(),
    /** Its place among the gateways, from 0. Null for an interface. */
    gateway: integer(),
  },
  (table) => [
    index("router_ports_router_id").on(table.router_id),
    index("router_ports_network_id").on(table.network_id),
  ],
);

/** The chassis that may carry a router's gateways. The highest priority that is alive does. */
export const routerChassis = sqliteTable(
  "router_chassis",
  {
    router_id: routerId(),
    agent_id: textColumn()
      .notNull()
      .references(() => agents.table.uuid),
    priority: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.agent_id, table.router_id] }),
    uniqueIndex("router_chassis_priority").on(table.router_id, table.priority),
  ],
);

export interface Attachment {
  port_id: string;
  router_id: string;
  network_id: string;
  gateway: number | null;
}

export const attach = (attachments: Attachment[]): SQL =>
  sql`insert into ${routerPorts} (port_id, router_id, network_id, gateway)
    select value ->> 'port_id', value ->> 'router_id', value ->> 'network_id', value ->> 'gateway'
    from json_each(${JSON.stringify(attachments)})`;

export const gatewaysOf = (router: SQL): SQL =>
  sql`select json_group_array(json_object('network_id', own.network_id, 'external_fixed_ips', json(port.fixed_ips))
      order by gateway)
    from ${routerPorts} as own join ${ports.table} as port on port.uuid = own.port_id
    where own.router_id = ${router} and gateway is not null`;

/** From a subnet of one network to an external network. */
export interface Path {
  network: string;
  subnet: string;
  external: string;
}

export type Link = Pick<Router, "uuid" | "revision">;

/** For each path, a router that joins its ends, by preference the subnet's own gateway. */
export const routersAlong = (paths: Path[]): Query<(Link | undefined)[]> => ({
  statement: sql`select (select json_object('uuid', router.uuid, 'revision', router.revision)
      from ${routerPorts} as inside
      join ${ipAllocations} as held indexed by ip_allocations_port_id on held.port_id = inside.port_id
      join ${subnets.table} as subnet on subnet.uuid = held.subnet_id
      join ${routers.table} as router on router.uuid = inside.router_id
      where inside.network_id = wanted.value ->> 'network' and inside.gateway is null
        and held.subnet_id = wanted.value ->> 'subnet'
        and exists (select 1 from ${routerPorts} as outside indexed by router_ports_router_id
          where outside.router_id = router.uuid and outside.gateway is not null
            and outside.network_id = wanted.value ->> 'external')
      order by held.ip_address is subnet.gateway_ip desc, router.id limit 1) as link
    from json_each(${JSON.stringify(paths)}) as wanted order by wanted.key`,
  decode: (rows) => rows.map(({ link }) => (link === null ? undefined : JSON.parse(String(link)))),
});

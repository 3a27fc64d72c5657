import { sql } from "drizzle-orm";
import * as v from "valibot";
import type { Query } from "../../db/database.ts";
import { document, flag, json, optionalText, text, time } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { identified, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";

/** The type of a chassis that can carry routers' gateways. */
export const GATEWAY_AGENT = "OVN Controller Gateway agent";

export const CONTROLLER_AGENT = "OVN Controller agent";

interface Switching {
  bridge: string;
  datapath: string;
  dpdk: boolean;
  /** The serial number of the SmartNIC on which it runs. */
  card?: string;
}

/** What runs on a chassis. The API makes none: a row stands for what OVN reports. A controller's id is its chassis's name. */
export const agents = new Resource({
  table: "network_agents",
  key: "uuid",
  fields: {
    ...identified,
    agent_type: text({ index: true, ...searchable }),
    binary: text(searchable),
    host: text({ index: true, ...searchable }),
    topic: text({ virtual: true, filterable: true }),
    description: optionalText({ input: v.nullable(is.string()), filterable: true }),
    admin_state_up: flag(true, { input: is.boolean, filterable: true }),
    alive: flag(false, { filterable: true }),
    heartbeat_timestamp: time(),
    configurations: document(),
    zones: json<string[]>([], { internal: true }),
    physical_networks: json<string[]>([], { internal: true }),
    /** Its chassis has left the southbound database. */
    departed: flag(false, { internal: true }),
    hosts_external_ports: flag(false, { internal: true }),
    /** How a port is plugged in on its chassis. */
    switching: json<Switching>({ bridge: "br-int", datapath: "", dpdk: false }, { internal: true }),
    availability_zone: text({ virtual: true, filterable: true }),
  },
});

export type Agent = RowOf<typeof agents>;

export const availabilityZones = (): Query<string[]> => ({
  statement: sql`select distinct zone.value as name from ${agents.table}, json_each(zones) as zone
    where agent_type = ${GATEWAY_AGENT} and not departed order by 1`,
  decode: (rows) => rows.map((row) => String(row.name)),
});

export const zoneHints = v.pipe(
  is.uniqueList(is.string()),
  v.maxLength(20, "Too many availability_zone_hints specified"),
);

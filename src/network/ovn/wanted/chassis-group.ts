/** The chassis, by priority, that may carry a router's gateways or answer for external ports. */
import { type SQL, sql } from "drizzle-orm";
import type { RowKey, WantedRow } from "../../../bridges/protocol/ovn.ts";
import { routerChassis, routerPorts } from "../../routers/store.ts";
import { segments } from "../../segments/store.ts";
import { externalChassis } from "../store.ts";
import { nested } from "./kind.ts";
import type { Texts } from "./names.ts";

/** The highest first. */
export type Priorities = [chassis: string, priority: number][];

const priorities = sql`json_group_array(json_array(agent_id, priority) order by priority desc, agent_id)`;

export const chassisOfRouter = (router: SQL): SQL =>
  nested(sql`select ${priorities} from ${routerChassis} where router_id = ${router}`);

export const chassisOfExternalPorts = (owner: SQL): SQL =>
  nested(sql`select ${priorities} from ${externalChassis} where owner_id = ${owner}`);

export const isPhysical = (network: SQL): SQL =>
  sql`exists (select 1 from ${segments.table} where network_id = ${network} and physical_network is not null)`;

/** The router whose chassis a network's external ports must share, or their routed traffic would be lost. */
export const leadingRouter = (network: SQL): SQL =>
  sql`(select inside.router_id from ${routerPorts} as inside
    where inside.network_id = ${network} and inside.gateway is null
      and exists (select 1 from ${routerChassis} where router_id = inside.router_id)
      and exists (select 1 from ${routerPorts} as outside where outside.router_id = inside.router_id
        and outside.gateway = 0 and ${isPhysical(sql`outside.network_id`)})
    order by inside.rowid desc limit 1)`;

export const networksBehind = (routers: SQL): SQL =>
  sql`select network_id as id from ${routerPorts} where router_id in ${routers} and gateway is null`;

export const routersOn = (networks: SQL): SQL =>
  sql`select router_id as id from ${routerPorts} where network_id in ${networks}`;

export const chassisGroup = (name: string): RowKey => ({ table: "HA_Chassis_Group", key: name });

export function chassisGroupRows(name: string, chassis: Priorities, external_ids: Texts): WantedRow[] {
  if (chassis.length === 0) return [];
  return [
    { table: "HA_Chassis_Group", columns: { name, external_ids } },
    ...chassis.map(([chassis_name, priority]) => ({
      table: "HA_Chassis",
      columns: { chassis_name, priority },
      parent: { ...chassisGroup(name), column: "ha_chassis" },
    })),
  ];
}

import { and, sql } from "drizzle-orm";
import { computedList } from "../conventions/computed-list.ts";
import type { Feature, Session } from "../conventions/definition.ts";
import { visibleTo } from "../conventions/reading.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { withQosPolicy } from "../qos/binding.ts";
import { subnets } from "../subnets/store.ts";
import { floatingNetworkRules, floatingPortRules } from "./dependants.ts";
import { floatingIpCollection } from "./rules.ts";

async function listPools(session: Session): Promise<Response> {
  const isUsable = and(sql`external`, visibleTo(session, networkCollection));
  const found = await session.db.get(
    subnets.all(sql`ip_version = 4 and network_id in (select uuid from ${networks.table} where ${isUsable})`),
  );
  const project = session.caller.projectId;
  const pools = found.map(({ uuid, name, network_id, cidr }) => ({
    subnet_id: uuid,
    subnet_name: name,
    network_id,
    cidr,
    project_id: project,
    tenant_id: project,
  }));
  return computedList(session, "floatingip_pools", pools);
}

export const floatingIpFeature: Feature = {
  collections: [floatingIpCollection],
  additions: [floatingPortRules, floatingNetworkRules, withQosPolicy(floatingIpCollection, "fip")],
  routes: [{ method: "GET", path: "/floatingip-pools", policy: "get_floatingip_pool", handle: listPools }],
  extensions: {
    "fip-port-details": "Floating IP Port Details Extension",
    "floating-ip-router-writable": "Floating IP writable router",
    "floatingip-pools": "Floating IP Pools Extension",
    "qos-fip": "Floating IP QoS",
  },
};

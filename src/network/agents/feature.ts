import { json, type Method } from "../../http/route.ts";
import { computedList } from "../conventions/computed-list.ts";
import { extend, type Feature, type NetworkRoute } from "../conventions/definition.ts";
import { badRequest } from "../conventions/errors.ts";
import { networkCollection } from "../networks/rules.ts";
import { agentCollection, checkZonesExist } from "./rules.ts";
import { availabilityZones } from "./store.ts";

/** Every chassis answers DHCP itself, so no id names a DHCP agent and no network is scheduled on one. */
const toDhcpAgent = (method: Method, tail: string, policy: string): NetworkRoute => ({
  method,
  path: `/agents/:agent/dhcp-networks${tail}`,
  policy,
  handle: (session) => Promise.reject(agentCollection.notFound(session.param("agent"), session)),
});

export const agentFeature: Feature = {
  extensions: {
    agent: "agent",
    availability_zone: "Availability Zone",
    dhcp_agent_scheduler: "DHCP Agent Scheduler",
  },
  collections: [agentCollection],
  additions: [
    extend(networkCollection, {
      beforeCreate: ({ session }, items) =>
        checkZonesExist(
          session,
          items.flatMap(({ row }) => row.availability_zone_hints),
        ),
    }),
  ],
  routes: [
    {
      method: "POST",
      path: "/agents",
      policy: "create_agent",
      handle: () => Promise.reject(badRequest("agents", "Agent creation using API is not supported.")),
    },
    toDhcpAgent("GET", "", "get_dhcp-networks"),
    toDhcpAgent("POST", "", "create_dhcp-network"),
    toDhcpAgent("DELETE", "/:id", "delete_dhcp-network"),
    {
      method: "GET",
      path: "/networks/:id/dhcp-agents",
      policy: "get_dhcp-agents",
      handle: async () => json({ agents: [] }),
    },
    {
      method: "GET",
      path: "/availability-zones",
      policy: "get_availability_zone",
      async handle(session) {
        const names = await session.db.get(availabilityZones());
        const zones = names.map((name) => ({ name, resource: "router", state: "available" }));
        return computedList(session, "availability_zones", zones, ["name", "resource", "state"]);
      },
    },
  ],
};

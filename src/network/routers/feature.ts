import type { Feature } from "../conventions/definition.ts";
import { gatewayNetworkRules, routerFlavorRules, routerPortRules } from "./dependants.ts";
import { gatewayQos } from "./gateway-qos.ts";
import { firstGateway } from "./gateways.ts";
import { routerInterfaces } from "./interfaces.ts";
import { severalGateways } from "./multihoming.ts";
import { gatewaysOnNewSubnets } from "./new-subnets.ts";
import { routerCollection } from "./rules.ts";
import { placementCleanUp, schedulerRoutes } from "./scheduling.ts";
import { extraRoutes } from "./static-routing.ts";

export const routerFeature: Feature = {
  collections: [routerCollection],
  additions: [
    extraRoutes,
    firstGateway,
    severalGateways,
    gatewayQos,
    gatewaysOnNewSubnets,
    routerInterfaces,
    routerPortRules,
    gatewayNetworkRules,
    routerFlavorRules,
    placementCleanUp,
  ],
  routes: schedulerRoutes,
  extensions: {
    "enable-default-route-bfd": "Enable Default Route BFD",
    "enable-default-route-ecmp": "Enable Default Route ECMP",
    "ext-gw-mode": "Neutron L3 Configurable external gateway mode",
    "external-gateway-multihoming": "External Gateway Multihoming",
    extraroute: "Neutron Extra Route",
    "extraroute-atomic": "Atomically add/remove extra routes",
    "l3-agent-scheduler-ha-chassis-priority": "L3 Agent Scheduler HA Chassis Priority",
    "l3-flavors": "Router Flavor Extension",
    "l3-ha": "HA Router extension",
    l3_agent_scheduler: "L3 Agent Scheduler",
    "qos-gateway-ip": "Router gateway IP QoS",
    router: "Neutron L3 Router",
    "router-enable-snat": "Router enable SNAT",
    router_availability_zone: "Router Availability Zone",
  },
};

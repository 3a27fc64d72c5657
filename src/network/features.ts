/** Every folder's part of the API. Where several add hooks to one collection, they run in this order. */

import { addressGroupFeature } from "./address-groups/feature.ts";
import { addressScopeFeature } from "./address-scopes/feature.ts";
import { agentFeature } from "./agents/feature.ts";
import type { Feature } from "./conventions/definition.ts";
import { extensionFeature } from "./extensions/feature.ts";
import { flavorFeature } from "./flavors/feature.ts";
import { floatingIpFeature } from "./floating-ips/feature.ts";
import { ipAvailabilityFeature } from "./ip-availability/feature.ts";
import { logFeature } from "./logs/feature.ts";
import { machineFeature } from "./machines/feature.ts";
import { networkFeature } from "./networks/feature.ts";
import { ovnFeature } from "./ovn/feature.ts";
import { portBindingFeature } from "./port-bindings/feature.ts";
import { portForwardingFeature } from "./port-forwardings/feature.ts";
import { portFeature } from "./ports/feature.ts";
import { qosFeature } from "./qos/feature.ts";
import { quotaFeature } from "./quotas/feature.ts";
import { rbacFeature } from "./rbac/feature.ts";
import { routerFeature } from "./routers/feature.ts";
import { securityGroupFeature } from "./security-groups/feature.ts";
import { segmentRangeFeature } from "./segment-ranges/feature.ts";
import { segmentFeature } from "./segments/feature.ts";
import { subnetPoolFeature } from "./subnetpools/feature.ts";
import { subnetFeature } from "./subnets/feature.ts";
import { topologyFeature } from "./topologies/feature.ts";
import { trunkFeature } from "./trunks/feature.ts";

export const features: Feature[] = [
  extensionFeature,
  quotaFeature,
  rbacFeature,
  networkFeature,
  segmentFeature,
  segmentRangeFeature,
  addressScopeFeature,
  subnetPoolFeature,
  subnetFeature,
  portFeature,
  portBindingFeature,
  ipAvailabilityFeature,
  addressGroupFeature,
  securityGroupFeature,
  qosFeature,
  trunkFeature,
  machineFeature,
  logFeature,
  flavorFeature,
  agentFeature,
  routerFeature,
  floatingIpFeature,
  portForwardingFeature,
  topologyFeature,
  ovnFeature,
];

import type { Feature } from "../conventions/definition.ts";
import { networkCollection } from "./rules.ts";

export const networkFeature: Feature = {
  collections: [networkCollection],
  extensions: {
    "external-net": "Neutron external network",
    network_availability_zone: "Network Availability Zone",
    qinq: "QinQ networks",
    "vlan-transparent": "Vlantransparent",
  },
};

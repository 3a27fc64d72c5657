import type { Feature } from "../conventions/definition.ts";
import { networkPorts } from "./on-networks.ts";
import { subnetPorts } from "./on-subnets.ts";
import { portCollection } from "./rules.ts";

export const portFeature: Feature = {
  collections: [portCollection],
  additions: [networkPorts, subnetPorts],
  extensions: {
    "allowed-address-pairs": "Allowed Address Pairs",
    binding: "Port Binding",
    "dns-domain-ports": "dns_domain for ports",
    "dns-integration": "DNS Integration",
    "dns-integration-domain-keywords": "DNS domain names with keywords allowed",
    extra_dhcp_opt: "Neutron Extra DHCP options",
    "ip-substring-filtering": "IP address substring filtering",
    ip_allocation: "IP Allocation",
    "port-device-profile": "Port device profile",
    "port-mac-address-regenerate": "Neutron Port MAC address regenerate",
    "port-numa-affinity-policy": "Port NUMA affinity policy",
    "port-numa-affinity-policy-socket": "Port NUMA affinity policy socket",
    "port-security": "Port Security",
  },
};

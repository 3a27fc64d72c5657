/** The same settings in each server's words. A run takes one profile. */
import { LabError } from "../../lab/lab-error.ts";
import type { iniFile } from "../sandbox.ts";

export interface Profile {
  neutron: Parameters<typeof iniFile>[0];
  rackwire: object;
}

const PROFILES: Record<string, Profile> = {
  // Without a server of its own, Neutron would hand out this host's.
  defaults: { neutron: { ovn: { dns_servers: "192.0.2.53" } }, rackwire: {} },
  changed: {
    neutron: {
      ovn: {
        dns_servers: "192.0.2.1,2001:db8::1",
        dhcp_default_lease_time: 600,
        ovn_dhcp4_global_options: "ntp_server:192.0.2.2;192.0.2.3,default_ttl:32",
        disable_ovn_dhcp_for_baremetal_ports: true,
        enable_distributed_floating_ip: true,
        ovn_router_indirect_snat: false,
      },
      OVS: { igmp_snooping_enable: true },
      network_log: { rate_limit: 301, burst_limit: 51 },
    },
    rackwire: {
      ovn_dns_servers: ["192.0.2.1", "2001:db8::1"],
      ovn_dhcp_default_lease_time: 600,
      ovn_dhcp4_global_options: { ntp_server: "192.0.2.2;192.0.2.3", default_ttl: "32" },
      ovn_disable_dhcp_for_baremetal_ports: true,
      ovn_enable_distributed_floating_ip: true,
      ovn_router_indirect_snat: false,
      ovn_igmp_snooping_enable: true,
      ovn_log_rate_limit: 301,
      ovn_log_burst_limit: 51,
    },
  },
};

export function profileNamed(pattern: RegExp | undefined): Profile {
  const [, profile] = Object.entries(PROFILES).find(([name]) => pattern?.test(name) ?? true) ?? [];
  if (profile) return profile;
  throw new LabError(`There is no such profile. They are: ${Object.keys(PROFILES).join(", ")}.`);
}

/** The operator's settings that shape OVN's rows. Each is the Neutron option of that name. */
import * as v from "valibot";
import { whole } from "../../settings/number-schema.ts";
import { formatIp, type IpVersion, ipOf, parseIp } from "../addresses/ip.ts";
import { dhcpValue } from "./wanted/dhcp-values.ts";

/** These follow from the subnet. */
const NOT_GLOBAL = ["server_id", "lease_time", "mtu", "router", "dns_server", "classless_static_route"];

const globalOptions = (version: IpVersion) =>
  v.optional(
    v.pipe(
      v.record(v.string(), v.pipe(v.string(), v.maxLength(255))),
      v.check(
        (options) =>
          Object.entries(options).every(
            ([name, value]) => !NOT_GLOBAL.includes(name) && dhcpValue(version, name, value) !== undefined,
          ),
        `expected OVN's names of DHCPv${version} options, each with a value of its type, and none of ${NOT_GLOBAL.join(", ")}`,
      ),
    ),
    {},
  );

const address = v.pipe(
  v.string(),
  v.check((text) => parseIp(text) !== undefined, "expected an IP address"),
  v.transform((text) => formatIp(ipOf(text))),
);

export const ovnSettings = {
  /** For a subnet that names none. Guests need one to ask, even for the names that OVN answers itself. */
  ovn_dns_servers: v.optional(v.pipe(v.array(address), v.maxLength(10)), ["192.0.2.53"]),
  ovn_dhcp_default_lease_time: v.optional(whole(1, 2 ** 32 - 1), 43_200),
  ovn_dhcp4_global_options: globalOptions(4),
  ovn_dhcp6_global_options: globalOptions(6),
  ovn_disable_dhcp_for_baremetal_ports: v.optional(v.boolean(), false),
  ovn_enable_distributed_floating_ip: v.optional(v.boolean(), false),
  /** SNAT covers all that reaches a router, not only its own subnets. */
  ovn_router_indirect_snat: v.optional(v.boolean(), true),
  ovn_igmp_snooping_enable: v.optional(v.boolean(), false),
  /** Logged packets a second, and at once. */
  ovn_log_rate_limit: v.optional(whole(100, 2 ** 31 - 1), 100),
  ovn_log_burst_limit: v.optional(whole(25, 2 ** 31 - 1), 25),
};

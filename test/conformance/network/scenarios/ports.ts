/** Ports, their addresses and bindings, and trunks. */
import { slash24 } from "../vocabulary.ts";
import { each, script, values } from "./script.ts";

const ips = (...addresses: string[]) => ({ fixed_ips: addresses.map((ip_address) => ({ ip_address })) });
const pairs = (...addresses: string[]) => ({
  allowed_address_pairs: addresses.map((ip_address) => ({ ip_address })),
});
const option = (opt_name: string, opt_value: unknown, ip_version?: number) => ({
  extra_dhcp_opts: [{ opt_name, opt_value, ip_version }],
});
const subport = (port_id: string, segmentation_id: unknown = 7, segmentation_type = "vlan") => ({
  port_id,
  segmentation_id,
  segmentation_type,
});
const ON_LAN = { network_id: "$lan" };
const MAC = "02:00:00:00:00:0a";
const BINDINGS = "ports/$instancePort/bindings";

export const portScenarios = {
  "port addresses": script(
    ["POST ports as fixed", { ...ON_LAN, ...ips("10.1.0.9"), mac_address: MAC }],
    ...each("POST ports", ON_LAN, [
      ...["10.1.0.9", "10.1.0.1", "10.1.0.0", "10.1.0.255", "10.2.0.9", "10.1.0.010", "x"].map((ip) =>
        ips(ip),
      ),
      ips(),
      ips("10.1.0.11", "10.1.0.11"),
      ips("10.1.0.12", "10.1.0.13"),
      ...values("fixed_ips", [{}], [{ subnet_id: "$missing" }], [{ subnet_id: "$subnet" }], [{ unknown: 1 }]),
      { fixed_ips: [{ subnet_id: "$lanSubnet", ip_address: "10.2.0.9" }] },
      { fixed_ips: [{ subnet_id: "$lanSubnet" }, { subnet_id: "$lanSubnet" }] },
      ...values(
        "mac_address",
        MAC,
        "02-00-00-00-00-0B",
        "00:00:00:00:00:00",
        "01:00:5e:00:00:01",
        "0200.0000.000c",
      ),
      { network_id: "$missing" },
    ]),
    [
      "POST ports",
      [
        { ...ON_LAN, ...ips("10.1.0.30") },
        { ...ON_LAN, ...ips("10.1.0.30") },
      ],
    ],
    ["POST ports", [{ ...ON_LAN, ...ips("10.1.0.30") }, ON_LAN]],
    ...["ip_address=10.1.0.9", "ip_address_substr=0.3", "subnet_id=$missing", "x"].map(
      (filter) => `GET ports?fields=id&fixed_ips=${filter}`,
    ),
    `GET ports?fields=id&mac_address=${MAC.toUpperCase()}`,
    ...each("PUT ports/@fixed", {}, [
      { fixed_ips: [{ subnet_id: "$lanSubnet" }] },
      ips("10.1.0.9", "10.1.0.14"),
      ips("10.1.0.12"),
      ips(),
      { mac_address: "02:00:00:00:00:0d" },
    ]),
    ["admin PUT ports/@fixed", { mac_address: "02:00:00:00:00:0d" }],
    "DELETE networks/$lan",
  ),
  "address allocation": script(
    ["POST subnets as tiny", { network_id: "$network", ip_version: 4, cidr: "10.2.0.0/30" }],
    ["POST ports", { network_id: "$network" }],
    [
      "POST subnets",
      { network_id: "$network", ...slash24("10.3.0"), service_types: ["compute:nova"], enable_dhcp: false },
    ],
    ...each(
      "POST ports",
      { network_id: "$network" },
      values("device_owner", "compute:nova", "compute:other"),
    ),
    ["POST ports as early", { ...ON_LAN, mac_address: MAC }],
    [
      "POST subnets as slaac",
      { ...ON_LAN, ip_version: 6, cidr: "2001:db8:1::/64", ipv6_address_mode: "slaac" },
    ],
    "GET ports/@early",
    [
      "POST subnets",
      {
        ...ON_LAN,
        ip_version: 6,
        cidr: "2001:db8:2::/64",
        allocation_pools: [{ start: "2001:db8:2::100", end: "2001:db8:2::1ff" }],
      },
    ],
    ...each("POST ports", ON_LAN, [
      {},
      ips("2001:db8:1::9"),
      ips("2001:DB8:2::0009"),
      ips("10.1.0.9"),
      ips(),
    ]),
    ["admin PUT ports/@early", { mac_address: "02:00:00:00:00:0b" }],
    ["PUT ports/@early", ips("10.1.0.10")],
    "DELETE subnets/@slaac",
    "GET ports/@early",
  ),
  "port settings": script(
    ...each("POST ports", ON_LAN, [
      { port_security_enabled: false },
      { port_security_enabled: false, security_groups: ["$group"] },
      { port_security_enabled: false, ...pairs("10.1.0.20") },
      ...values("security_groups", [], ["$missing"], ["$group", "$group"]),
      pairs("10.1.0.20", "10.5.0.0/24", "0.0.0.0/0"),
      pairs("10.1.0.20", "10.1.0.20"),
      pairs("x"),
      pairs("224.0.0.1"),
      pairs(...Array.from({ length: 11 }, (_, index) => `10.6.0.${index}`)),
      ...values(
        "allowed_address_pairs",
        [{ mac_address: MAC }],
        [{ ip_address: "10.1.0.20", mac_address: MAC }],
      ),
      option("tftp-server", "10.1.0.2"),
      option("tftp-server", ""),
      option("router", ""),
      option("bootfile-name", "x", 5),
      ...values("dns_name", "host", "HOST.example.org.", "host.example.com.", "-x", "7"),
      ...values("binding:vnic_type", "direct", "baremetal", "unknown"),
      ...values("numa_affinity_policy", "required", "unknown"),
      ...values("device_owner", "network:router_interface", "network:dhcp"),
      { device_profile: "card" },
      { "binding:host_id": "host" },
      { "binding:profile": {} },
    ]),
    ...each("PUT ports/$port", {}, [
      { port_security_enabled: false },
      { security_groups: ["$group"], ...pairs("10.1.0.21") },
      option("mtu", "1400"),
      option("mtu", null),
      { dns_name: "name", dns_domain: "example.com." },
      { port_security_enabled: false, security_groups: [] },
      { port_security_enabled: false, security_groups: [], allowed_address_pairs: [] },
      { security_groups: ["$group"] },
      { device_owner: "compute:nova", device_id: "server" },
    ]),
    "GET ports?fields=id&security_groups=$group",
  ),
  "port bindings": script(
    ...each("admin PUT ports/$port", {}, [
      ...values("binding:profile", { key: "value" }, { parent_name: "x" }, { vtep: 1 }, null),
      { "binding:host_id": "host" },
      { "binding:vnic_type": "direct" },
      { "binding:host_id": null },
    ]),
    "admin GET ports/$port/bindings",
    "admin GET ports/$missing/bindings",
    `admin GET ${BINDINGS}/elsewhere`,
    `admin GET ${BINDINGS}?host=elsewhere`,
    `admin DELETE ${BINDINGS}/elsewhere`,
    ...each(
      `admin POST ${BINDINGS}`,
      {},
      values("binding", {}, { host: "host" }, { host: "x", vnic_type: "x" }),
    ),
  ),
  trunks: script(
    ["POST ports as child", ON_LAN],
    ...each("POST trunks", {}, [{}, ...values("port_id", "$missing", "x")]),
    ["POST trunks as trunk", { port_id: "$port", sub_ports: [subport("@child")] }],
    ...each("POST trunks", {}, values("port_id", "$port", "@child")),
    ...each("PUT trunks/@trunk/add_subports", {}, [
      {},
      ...[
        subport("$sparePort"),
        subport("@child", 8),
        subport("$port", 8),
        subport("$missing", 8),
        subport("$sparePort", 4095),
        subport("$sparePort", "x"),
        subport("$sparePort", 8, "vxlan"),
        subport("$sparePort", 8, "inherit"),
        { port_id: "$sparePort" },
        subport("$sparePort", "8"),
      ].map((one) => ({ sub_ports: [one] })),
      { sub_ports: [] },
    ]),
    "GET ports/$port",
    "GET ports/@child",
    "DELETE ports/$port",
    "DELETE ports/@child",
    ["PUT trunks/@trunk/remove_subports", { sub_ports: [{ port_id: "$port" }] }],
    ["PUT trunks/@trunk", { admin_state_up: false }],
    ["PUT trunks/@trunk/remove_subports", { sub_ports: [{ port_id: "@child" }] }],
    "DELETE trunks/@trunk",
    "GET ports/@child",
  ),
};

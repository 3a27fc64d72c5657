/** Routers, floating IPs, port forwardings, topologies and flavors. */
import { slash24 } from "../vocabulary.ts";
import { each, script, values } from "./script.ts";

const gateway = (fields: object) => ({ external_gateway_info: { network_id: "$public", ...fields } });
const gateways = (...external_gateways: object[]) => ({ router: { external_gateways } });
const fixed = (ip_address: string) => ({ external_fixed_ips: [{ ip_address }] });
const routes = (...pairs: string[][]) => ({
  routes: pairs.map(([destination, nexthop]) => ({ destination, nexthop })),
});
const ROUTE = ["10.9.0.0/24", "10.1.0.9"];
const FLOATING = { floating_network_id: "$public" };
const FORWARDINGS = "floatingips/$floatingIp/port_forwardings";
const FORWARDING = { internal_port_id: "$routedPort", internal_ip_address: "10.1.0.9", protocol: "tcp" };
const ports = (external_port: number, internal_port: number) => ({ external_port, internal_port });
const ranges = (external_port_range: string, internal_port_range: string) => ({
  external_port_range,
  internal_port_range,
});

export const routingScenarios = {
  "router interfaces": script(
    ["POST subnets as bare", { network_id: "$network", ...slash24("10.2.0"), gateway_ip: null }],
    ["POST subnets as overlapping", { network_id: "$network", ...slash24("10.1.0") }],
    ["POST subnets as six", { network_id: "$network", ip_version: 6, cidr: "2001:db8:1::/64" }],
    ["POST subnets as more", { network_id: "$network", ip_version: 6, cidr: "2001:db8:2::/64" }],
    ["POST ports as empty", { network_id: "$lan", fixed_ips: [] }],
    ...["add", "remove"].flatMap((verb) => [
      ...each(`PUT routers/$router/${verb}_router_interface`, {}, [
        {},
        ...values("subnet_id", "x", "$missing", "@bare", "$publicSubnet", "$lanSubnet", "$lanSubnet"),
        ...values("subnet_id", "@overlapping", "@six", "@more"),
        ...values("port_id", "$missing", "@empty", "$port"),
        { port_id: "$port", subnet_id: "@six" },
      ]),
      "GET ports?device_id=$router",
    ]),
    ["PUT routers/$gateway", { name: "first" }],
    ["PUT routers/$router/add_router_interface", { subnet_id: "$lanSubnet" }],
    ["POST ports as own", { network_id: "$lan", fixed_ips: [{ ip_address: "10.1.0.2" }] }],
    ["PUT routers/$router/add_router_interface", { port_id: "@own" }],
    ...each("PUT ports/@own", {}, [{ fixed_ips: [{ ip_address: "10.1.0.3" }] }, { name: "leg" }]),
    ["other POST networks as theirs", {}],
    [
      "other POST ports",
      { network_id: "@theirs", device_id: "$router", device_owner: "network:router_interface" },
    ],
    "DELETE ports/@own",
    "DELETE routers/$router",
    ["PUT routers/$router/remove_router_interface", { port_id: "@own" }],
    "GET ports/@own",
  ),
  "router gateways": script(
    ...each("POST routers", {}, [
      ...values(
        "external_gateway_info",
        {},
        { network_id: "$lan" },
        { network_id: "$missing" },
        { enable_snat: true },
      ),
      gateway({ enable_snat: false }),
      gateway(fixed("172.24.4.9")),
      { availability_zone_hints: ["nowhere"] },
      { flavor_id: "$missing" },
      { enable_default_route_ecmp: true },
    ]),
    ...each("admin POST routers", {}, [
      { ha: true },
      { distributed: true },
      { enable_default_route_bfd: true },
    ]),
    ...each("admin PUT routers/$router", {}, [
      gateway({}),
      gateway({ enable_snat: false }),
      gateway(fixed("172.24.4.9")),
      gateway(fixed("172.24.4.1")),
      gateway(fixed("10.0.0.1")),
      gateway({ qos_policy_id: "$policy" }),
      gateway({}),
    ]),
    ["admin POST networks as second", { "router:external": true }],
    ["admin POST subnets", { network_id: "@second", ...slash24("172.24.5"), enable_dhcp: false }],
    ...["add", "remove", "update"].flatMap((verb) =>
      each(`admin PUT routers/$router/${verb}_external_gateways`, {}, [
        {},
        gateways({}),
        gateways({ network_id: "$lan" }),
        gateways({ network_id: "@second", ...fixed("172.24.5.9") }),
      ]),
    ),
    ["PUT routers/$router", gateway({})],
    ["PUT routers/$router", { external_gateway_info: null }],
    "admin GET ports?device_id=$router",
  ),
  routes: script(
    ...each("PUT routers/$gateway", {}, [
      routes(ROUTE, ROUTE),
      routes(["10.9.0.0/24", "10.7.0.9"]),
      routes(["10.9.0.0/24", "10.1.0.1"]),
      routes(["10.9.0.1/24", "10.1.0.9"]),
      routes(["2001:db8::/64", "10.1.0.9"]),
      routes(...Array.from({ length: 31 }, (_, index) => [`10.9.${index}.0/24`, "10.1.0.9"])),
      { routes: null },
      routes(ROUTE, ["0.0.0.0/0", "172.24.4.9"]),
    ]),
    ["PUT routers/$gateway/remove_router_interface", { subnet_id: "$lanSubnet" }],
    ["PUT routers/$gateway", { external_gateway_info: {} }],
    ...["add", "remove"].flatMap((verb) =>
      each(`PUT routers/$gateway/${verb}_extraroutes`, {}, [
        {},
        ...values("router", {}, routes(ROUTE), routes(["10.8.0.0/24", "10.7.0.9"]), routes(["x", "y"])),
      ]),
    ),
  ),
  "floating IPs": script(
    ["POST floatingips", { ...FLOATING, port_id: "$port" }],
    ["POST floatingips as bound", { ...FLOATING, port_id: "$routedPort" }],
    ...each("POST floatingips", FLOATING, [
      ...values("floating_network_id", "$lan", "$missing"),
      ...values("port_id", "$routedPort", "$missing"),
      ...values("subnet_id", "$publicSubnet", "$lanSubnet"),
      { fixed_ip_address: "10.1.0.9" },
      { port_id: "$port", fixed_ip_address: "10.1.0.8" },
      { floating_ip_address: "172.24.4.9" },
      { dns_name: "host" },
      { dns_name: "host", dns_domain: "example.com." },
      { qos_policy_id: "$policy" },
    ]),
    ...each("admin POST floatingips", FLOATING, [
      ...values("floating_ip_address", "172.24.4.9", "172.24.4.9", "10.0.0.9", "2001:db8::9"),
      { port_id: "$port" },
    ]),
    ["other POST floatingips", { ...FLOATING, port_id: "$port" }],
    "admin GET ports?device_id=@bound",
    "GET floatingips?router_id=$gateway",
    ["PUT routers/$gateway/remove_router_interface", { subnet_id: "$lanSubnet" }],
    ["PUT routers/$gateway", { external_gateway_info: {} }],
    ["PUT ports/$routedPort", { fixed_ips: [{ ip_address: "10.1.0.9" }, { ip_address: "10.1.0.10" }] }],
    ...each("PUT floatingips/@bound", {}, [
      { description: "" },
      { port_id: null },
      { port_id: "$routedPort" },
      { port_id: "$routedPort", fixed_ip_address: "10.1.0.10" },
      {},
      { port_id: "$routedPort", fixed_ip_address: "10.1.0.10" },
    ]),
    "DELETE ports/$routedPort",
    "GET floatingips/@bound",
  ),
  "port forwardings": script(
    [`POST ${FORWARDINGS} as web`, { ...FORWARDING, ...ports(80, 8080) }],
    ...each(`POST ${FORWARDINGS}`, FORWARDING, [
      {},
      ports(80, 81),
      ports(81, 8080),
      ports(0, 1),
      ports(65_536, 1),
      { ...ports(80, 8080), protocol: "UDP" },
      { ...ports(82, 82), protocol: "icmp" },
      { ...ports(83, 83), internal_ip_address: "10.1.0.8" },
      { ...ports(84, 84), internal_port_id: "$missing" },
      ranges("100:102", "200:202"),
      ranges("102:104", "300:302"),
      ranges("110:112", "400"),
      ranges("120:122", "500:501"),
      ranges("132:130", "600:602"),
    ]),
    ...each(`PUT ${FORWARDINGS}/@web`, {}, [
      { external_port: 101 },
      { internal_port: 8081 },
      ranges("90:91", "90:91"),
    ]),
    `GET ${FORWARDINGS}?protocol=udp`,
    `GET ${FORWARDINGS}/$missing`,
    "GET floatingips/$floatingIp",
    [`POST ${FORWARDINGS}`, { ...FORWARDING, ...ports(85, 85), ...ranges("140:141", "700:701") }],
    ["PUT floatingips/$floatingIp", { port_id: "$port" }],
    ["POST floatingips", { ...FLOATING, port_id: "$routedPort" }],
    ["PUT routers/$gateway/remove_router_interface", { subnet_id: "$lanSubnet" }],
    "DELETE ports/$routedPort",
    "GET floatingips/$floatingIp",
  ),
  topologies: script(
    "GET auto-allocated-topology/$member?fields=dry-run",
    "GET auto-allocated-topology/$member",
    "GET auto-allocated-topology/$defaults?fields=dry-run",
    "GET auto-allocated-topology/$member?fields=id",
    "GET auto-allocated-topology/$member as built",
    "GET networks/@built",
    "GET subnets?network_id=@built",
    "GET routers",
    "DELETE auto-allocated-topology/$member",
    "GET routers",
  ),
  flavors: script(
    ...each("admin POST flavors", {}, [{}, { service_type: "unknown" }]),
    ...each("admin POST service_profiles", {}, [{}, { driver: "unknown" }]),
    "admin GET flavors/$flavor/next_providers/$profile",
    ["POST routers", { flavor_id: "$flavor" }],
    ...each(
      "admin POST flavors/$flavor/service_profiles",
      {},
      values("id", "$missing", "$profile", "$profile"),
    ),
    "GET flavors/$flavor",
    ["admin PUT service_profiles/$profile", { enabled: false }],
    "admin DELETE service_profiles/$profile",
    ["admin PUT flavors/$flavor", { enabled: false }],
    ["POST routers", { flavor_id: "$flavor" }],
  ),
};

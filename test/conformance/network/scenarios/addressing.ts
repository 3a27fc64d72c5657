/** Subnets, their pools and address scopes. */
import { each, type Step, script, values } from "./script.ts";

const pools = (...pairs: string[][]) => ({ allocation_pools: pairs.map(([start, end]) => ({ start, end })) });
const route = (destination: string, nexthop = "10.1.0.2") => ({ destination, nexthop });
const modes = (ipv6_ra_mode?: string, ipv6_address_mode?: string) => ({ ipv6_ra_mode, ipv6_address_mode });

/** Each variant on a block of its own, for which `#` stands. */
const subnets = (fields: object, variants: object[]): Step[] =>
  variants.map((variant, index) => [
    "POST subnets",
    JSON.parse(JSON.stringify({ network_id: "$network", ...fields, ...variant }).replaceAll("#", `${index}`)),
  ]);

export const addressingScenarios = {
  "IPv4 subnets": script(
    ...subnets({ ip_version: 4, cidr: "10.#.0.0/24" }, [
      {},
      ...values(
        "cidr",
        "10.0.0.128/25",
        "10.#.0.5/24",
        "10.#.0.0",
        "10.#.0.0/30",
        "10.#.0.0/31",
        "10.#.0.0/33",
      ),
      ...values("cidr", "0.0.0.0/0", "224.0.0.0/24", "127.0.0.0/24", "2001:db8::/64", "10.#/16", undefined),
      { cidr: "10.#.0.0/31", enable_dhcp: false },
      { cidr: "10.#.0.0/32", enable_dhcp: false },
      ...values("gateway_ip", null, "10.#.0.50", "10.#.0.0", "10.#.0.255", "192.168.0.1", "::1"),
      pools(["10.#.0.1", "10.#.0.9"]),
      pools(["10.#.0.9", "10.#.0.2"]),
      pools(["10.#.0.2", "10.#.1.9"]),
      pools(["10.#.0.2", "10.#.0.9"], ["10.#.0.9", "10.#.0.20"]),
      pools(),
      ...values(
        "dns_nameservers",
        ["9.9.9.9", "1.1.1.1"],
        ["9.9.9.9", "9.9.9.9"],
        ["dns.example.com"],
        ["::1"],
      ),
      { dns_nameservers: [1, 2, 3, 4, 5, 6].map((last) => `9.9.9.${last}`) },
      ...values("host_routes", [route("0.0.0.0/0")], [route("10.0.0.1/8")], [route("::/0")], [{}]),
      ...values("service_types", ["compute:nova"], ["unknown"]),
      modes("slaac"),
      { prefixlen: 24 },
      { network_id: "$missing" },
      { ip_version: 5 },
    ]),
    "admin GET network-ip-availabilities/$network",
  ),
  "IPv6 subnets": script(
    ...subnets({ ip_version: 6, cidr: "2001:db8:#::/64" }, [
      {},
      ...["slaac", "dhcpv6-stateless", "dhcpv6-stateful"].flatMap((mode) => [modes(mode, mode), modes(mode)]),
      modes(undefined, "slaac"),
      modes("slaac", "dhcpv6-stateful"),
      { ...modes("slaac", "slaac"), cidr: "2001:db8:#::/80" },
      { ...modes("slaac", "slaac"), enable_dhcp: false },
      ...values("cidr", "2001:DB8:#:0::/64", "2001:db8:#::/127", "ff00::/64"),
      ...values("gateway_ip", "fe80::1", "2001:db8:#::5", "2001:DB8:#:0::1"),
      { cidr: undefined, subnetpool_id: "prefix_delegation", ...modes("slaac", "slaac") },
    ]),
    ["PUT networks/$network", { mtu: 1279 }],
    "admin GET network-ip-availabilities?ip_version=6",
  ),
  "changing subnets": script(
    "GET ports/$routedPort",
    ...each("PUT subnets/$lanSubnet", {}, [
      ...values("gateway_ip", "10.1.0.2", null),
      pools(["10.1.0.1", "10.1.0.199"]),
      pools(["10.1.0.100", "10.1.0.198"]),
      { host_routes: [route("10.9.0.0/24")], dns_nameservers: ["9.9.9.9"] },
      { host_routes: null, dns_nameservers: null },
      { enable_dhcp: false },
    ]),
    "GET ports?device_owner=network:distributed",
    ["PUT subnets/$lanSubnet", { enable_dhcp: true }],
    "GET ports?device_owner=network:distributed",
    "DELETE subnets/$lanSubnet",
    ...each("PUT subnets/$subnet", {}, [{ gateway_ip: null }, { gateway_ip: "192.168.0.1" }, pools()]),
    "admin GET network-ip-availabilities?network_id=$lan",
    "admin GET network-ip-availabilities/$missing",
  ),
  "subnet pools": script(
    ...each("POST subnetpools", { name: "pool", prefixes: ["10.0.0.0/16"] }, [
      ...values(
        "prefixes",
        [],
        ["10.0.0.0/24", "10.0.1.0/24"],
        ["10.0.0.0/8", "2001:db8::/48"],
        ["2001:db8::/48"],
      ),
      ...values("prefixes", ["10.0.0.1/16"], ["10.0.0.0"]),
      { min_prefixlen: 24, max_prefixlen: 20 },
      { min_prefixlen: 24, default_prefixlen: 20 },
      { max_prefixlen: 33 },
      { shared: true },
      { is_default: true },
      { address_scope_id: "$missing" },
    ]),
    [
      "POST subnetpools as small",
      {
        name: "small",
        prefixes: ["10.0.0.0/22"],
        min_prefixlen: 23,
        max_prefixlen: 28,
        default_prefixlen: 24,
        default_quota: 900,
      },
    ],
    ...each("POST subnets", { network_id: "$network", ip_version: 4, subnetpool_id: "@small" }, [
      {},
      ...values("prefixlen", 26, 22, 29, 23, 25),
      ...values("cidr", "10.0.0.0/25", "10.9.0.0/28", "10.0.1.64/28"),
      { cidr: "10.0.1.80/28", prefixlen: 28 },
      { ip_version: 6 },
      { prefixlen: 28, gateway_ip: "10.0.1.81" },
      { prefixlen: 28, ...pools(["10.0.1.82", "10.0.1.83"]) },
      { subnetpool_id: "$pool" },
      { subnetpool_id: undefined, cidr: "192.168.0.0/24" },
      { subnetpool_id: undefined, use_default_subnetpool: true },
      { use_default_subnetpool: true },
    ]),
    ...each("PUT subnetpools/@small", {}, values("prefixes", ["10.0.0.0/23"], ["10.0.0.0/21"])),
    ...["add", "remove"].flatMap((verb) =>
      each(`PUT subnetpools/@small/${verb}_prefixes`, {}, [
        {},
        ...values("prefixes", ["10.0.0.0/24"], ["10.0.8.0/21"], ["2001:db8::/48"], ["x"], []),
      ]),
    ),
    "DELETE subnetpools/@small",
    ...each("PUT subnetpools/$pool/onboard_network_subnets", {}, [
      {},
      ...values("network_id", "$missing", "$lan", "$lan"),
    ]),
    "GET subnetpools/$pool",
    "GET subnets/$lanSubnet",
  ),
  "address scopes": script(
    ["POST subnetpools as scoped", { name: "a", prefixes: ["10.0.0.0/16"], address_scope_id: "$scope" }],
    ...each(
      "POST subnetpools",
      { name: "b", address_scope_id: "$scope" },
      values("prefixes", ["10.0.1.0/24"], ["2001:db8::/48"]),
    ),
    ["PUT subnetpools/$pool", { address_scope_id: "$scope" }],
    ["PUT subnetpools/$pool/add_prefixes", { prefixes: ["10.0.0.0/24"] }],
    ...each(
      "POST subnets",
      { network_id: "$network", ip_version: 4, prefixlen: 24 },
      values("subnetpool_id", "@scoped", "$pool"),
    ),
    "GET networks/$network",
    ["PUT subnetpools/@scoped", { address_scope_id: null }],
    "DELETE address-scopes/$scope",
    ...each("admin PUT address-scopes/$scope", {}, values("shared", true, false)),
    ...each("POST address-scopes", { ip_version: 6 }, [{}, { ip_version: 5 }, { shared: true }]),
  ),
};

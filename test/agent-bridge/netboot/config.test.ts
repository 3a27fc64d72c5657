import * as v from "valibot";
import { expect, test } from "vitest";
import { netbootConfig } from "../../../agent-bridge/netboot/config.ts";

const own = { cidr: "10.1.0.0/24", interface: "eth1", dhcp: "own", range: ["10.1.0.100", "10.1.0.200"] };
const withSubnet = (changes) => ({ subnets: [{ ...own, ...changes }] });
const parse = (table) => v.safeParse(netbootConfig, { listen: "10.1.0.1:6386", ...table });

test("accepts the three kinds of subnet and fills in defaults", () => {
  const subnets = [
    own,
    { cidr: "10.2.0.0/24", interface: "eth2", dhcp: "proxy" },
    { cidr: "10.3.0.0/24", dhcp: "external" },
  ];
  expect(parse({ subnets })).toMatchObject({
    success: true,
    output: { subnets, ipxe_directory: "/usr/lib/ipxe", cache_size_gib: 50 },
  });
});

test.each([
  ["a listen address with no port", { listen: "10.1.0.1" }, /and a port/],
  ["a wildcard address with no url", { listen: "0.0.0.0:80" }, /needs url/],
  ["a url with a path", { url: "http://10.1.0.1/boot" }, /no path/],
  ["a kernel with no ramdisk", { kernel: "file:///srv/kernel" }, /both kernel and ramdisk/],
  ["an operator in the kernel arguments", { kernel_arguments: "a && shell" }, /another iPXE command/],
  ["a misspelt key", { subnet: [] }, /subnet/],
  ["host bits in a network", withSubnet({ cidr: "10.1.0.1/24" }), /no host bits/],
  ["a short address", withSubnet({ range: ["10.1", "10.1.0.9"] }), /IPv4 address/],
  ["a range outside its network", withSubnet({ range: ["10.1.0.9", "10.1.1.9"] }), /range within/],
  ["a range with the broadcast address", withSubnet({ range: ["10.1.0.9", "10.1.0.255"] }), /range within/],
  ["a reversed range", withSubnet({ range: ["10.1.0.10", "10.1.0.9"] }), /ends before/],
  ["a range with the bridge in it", withSubnet({ range: ["10.1.0.1", "10.1.0.9"] }), /listen address/],
  ["a router in the range", withSubnet({ router: "10.1.0.150" }), /includes its router/],
  ["a router elsewhere", withSubnet({ router: "10.2.0.1" }), /router within/],
  ["a range in proxy mode", withSubnet({ dhcp: "proxy" }), /range/],
  ["a wildcard interface", withSubnet({ interface: "eth*" }), /network interface/],
  ["overlapping subnets", { subnets: [own, { cidr: "10.0.0.0/8", dhcp: "external" }] }, /overlaps 10.1.0.0/],
])("refuses %s", (_name, table, message) => {
  expect(parse(table).issues?.[0].message).toMatch(message);
});

/** What a tenant may store or ask for must not take a request past the platform's limits. */
import { beforeAll, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../support/network.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { outsideSubnet, routedSubnet } from "../../support/routing.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

it("a list with every filter and sort key at once binds few enough values", async () => {
  const member = await networkUser(rackwire);
  const { network_id } = await outsideSubnet(admin);
  const { port, subnet, router } = await routedSubnet(member, { network_id });
  const marked = {
    ports: port,
    subnets: subnet,
    routers: router,
    networks: await member.get(`networks/${port.network_id}`),
    floatingips: await member.create("floatingips", { floating_network_id: network_id, port_id: port.id }),
    subnetpools: await member.create("subnetpools", {
      name: "p",
      prefixes: ["10.0.0.0/8"],
      default_quota: 1,
    }),
    "security-group-rules": (await member.get("security-group-rules"))[0],
  };
  for (const [path, row] of Object.entries(marked)) {
    const terms = Object.entries(row).flatMap(([name, value]) => [
      `${name}=${encodeURIComponent(value)}`,
      `sort_key=${name}&sort_dir=desc`,
    ]);
    const known = [];
    for (const term of [...terms, "tags-any=a&not-tags=b&not-tags-any=c&changed_since=2020-01-01"]) {
      if ((await member.request("GET", `${path}?${term}`)).status === 200) known.push(term);
    }
    for (const reverse of [false, true]) {
      const query = `${known.join("&")}&limit=9&marker=${row.id}&page_reverse=${reverse}`;
      expect([path, (await member.request("GET", `${path}?${query}`)).status]).toEqual([path, 200]);
    }
  }
});

it("a bulk create that is over quota is refused before it is planned", async () => {
  const member = await networkUser(rackwire);
  const { id: network_id } = await member.create("networks");
  await member.ok("POST", "ports", { ports: times(450, () => ({ network_id })) });
  const subnets = times(2000, (at) => ({
    network_id,
    ip_version: 6,
    cidr: `2001:db8:${at}::/64`,
    ipv6_address_mode: "slaac",
  }));
  expect(await member.refusal("POST", "subnets", { subnets })).toEqual([409, "OverQuota"]);
  expect(await member.ok("POST", "subnets", { subnets: subnets.slice(0, 100) })).toHaveLength(100);
});

it("a floating IP takes only as many forwardings as it can show", async () => {
  const [member, outside] = [await networkUser(rackwire), await outsideSubnet(admin)];
  const { port } = await routedSubnet(member, outside);
  const { id } = await member.create("floatingips", { floating_network_id: outside.network_id });
  const forward = (first, count) =>
    member.refusal("POST", `floatingips/${id}/port_forwardings`, {
      port_forwardings: times(count, (at) => ({
        internal_port_id: port.id,
        internal_ip_address: port.fixed_ips[0].ip_address,
        protocol: "tcp",
        internal_port: first + at,
        external_port: first + at,
      })),
    });
  expect(await forward(1, 1000)).toEqual([201, undefined]);
  expect(await forward(1001, 1)).toEqual([409, "OverQuota"]);
  expect((await member.get(`floatingips/${id}`)).port_forwardings).toHaveLength(1000);
});

it("a list of large rows is read a few at a time", async () => {
  const member = await networkUser(rackwire);
  const { id: network_id } = await member.create("networks");
  const extra_dhcp_opts = times(512, (at) => ({
    opt_name: `${at}`.padEnd(64, "n"),
    opt_value: "v".repeat(255),
  }));
  for (let round = 0; round < 40; round++) {
    await member.ok("POST", "ports", { ports: times(8, () => ({ network_id, extra_dhcp_opts })) });
  }
  const listed = await member.get("ports?sort_key=mac_address&sort_dir=asc");
  expect(new Set(listed.map(({ id }) => id)).size).toBe(321);
  expect(await member.get("ports?limit=50&fields=id")).toHaveLength(50);
}, 180_000);

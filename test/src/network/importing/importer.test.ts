import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, it } from "vitest";
import { OvnPath } from "../../../../src/bridges/protocol/ovn.ts";
import { networkUser } from "../../../support/network.ts";
import { OvnWitness } from "../../../support/ovn-witness.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const ovn = new OvnWitness(rackwire);
afterAll(() => ovn.close());

/** Gives each document with what became of it. */
async function carry(kind, ...documents) {
  const items = documents.map((each) => ({ id: randomUUID(), project_id: "p", ...each }));
  const answer = await rackwire.ok("POST", "/rackwire/v1/import/neutron", { kind, items });
  return items.map((item, at) => ({ ...item, ...answer.items[at] }));
}

const get = async (path) => Object.values(await rackwire.ok("GET", `/v2.0/${path}`))[0];
const network = (type, physical = null, id = null) => ({
  mtu: 1400,
  "provider:network_type": type,
  "provider:physical_network": physical,
  "provider:segmentation_id": id,
});

async function addressed() {
  const [{ id: network_id }] = await carry("network", network("geneve", null, 5000));
  const [{ id: subnet_id }] = await carry("subnet", { network_id, ip_version: 4, cidr: "10.0.0.0/24" });
  const port = (last, ip_address = `10.0.0.${last}`) => ({
    network_id,
    mac_address: `02:00:00:00:00:${last}`,
    fixed_ips: [{ subnet_id, ip_address }],
  });
  return { network_id, subnet_id, port };
}

describe("an object stays behind, with the reason, and its neighbours do not", () => {
  it("if its text could change a match in OVN", async () => {
    const [{ id: security_group_id }, odd] = await carry("security_group", {}, { id: "a || ip4" });
    const rule = (fields) => ({ security_group_id, direction: "ingress", ...fields });
    const rules = await carry(
      "security_group_rule",
      rule({ remote_ip_prefix: "10.0.0.0/8 || 1" }),
      rule({ protocol: "tcp || ip" }),
      rule({ protocol: "tcp", port_range_min: "1 || 2" }),
      rule({ remote_group_id: "x || ip4" }),
      rule({ protocol: "udp" }),
    );
    const [group] = await carry("address_group", { addresses: ["10.0.0.0/8}, {0.0.0.0/0"] });
    const { port } = await addressed();
    const pair = { mac_address: "02:00:00:00:00:01", ip_address: "10.0.0.1 10.0.0.2" };
    const ports = await carry(
      "port",
      { ...port(11), mac_address: "unknown" },
      { ...port(12), allowed_address_pairs: [pair] },
      { ...port(13), "binding:profile": { parent_name: "x", tag: "7" } },
    );
    const skipped = [odd, ...rules.slice(0, 4), group, ...ports];
    expect(skipped.map(({ outcome }) => outcome)).toEqual(Array(9).fill("skipped"));
    expect(await get(`security-group-rules?security_group_id=${security_group_id}`)).toMatchObject([
      { protocol: "udp" },
    ]);
  });

  it("if it is of a type that Rackwire lacks, or needs what stayed behind", async () => {
    const [gre, far] = await carry("network", network("gre", null, 5), network("vlan", "far", 5));
    const [subnet] = await carry("subnet", { network_id: gre.id, ip_version: 4, cidr: "10.0.0.0/24" });
    const [agent] = await carry("agent", { agent_type: "DHCP agent", host: "a" });
    expect([gre, far, subnet, agent]).toMatchObject([
      { outcome: "skipped", reason: expect.stringContaining("'gre' not supported") },
      { outcome: "created" },
      { outcome: "skipped", reason: `It needs the network ${gre.id}, which was not carried.` },
      { outcome: "skipped", reason: expect.stringContaining("DHCP agent") },
    ]);
  });

  it("if another has its segment, address or MAC", async () => {
    const flat = network("flat", "public");
    const own = await rackwire.ok("POST", "/v2.0/networks", { network: { ...flat, project_id: "p" } });
    expect(await carry("network", flat)).toMatchObject([
      { reason: `${own.network.id} has the same segment (flat public).` },
    ]);
    const { port } = await addressed();
    const [first, sameBatch] = await carry("port", port(11), port(12, "10.0.0.11"));
    const later = await carry("port", port(13, "10.0.0.11"), port(11, "10.0.0.14"), port(15, "10.9.9.9"));
    expect([sameBatch, ...later].map(({ reason }) => reason)).toEqual([
      `${first.id} has the same address 10.0.0.11.`,
      `${first.id} has the same address 10.0.0.11.`,
      expect.stringContaining("the same mac_address"),
      expect.stringContaining("10.9.9.9 is not in the subnet"),
    ]);
  });

  it("whatever it holds", async () => {
    const { error } = await rackwire.request("POST", "/rackwire/v1/import/neutron", { kind: "", items: [] });
    const keys =
      "name network_id router_id segments routes chassis gateway_ports limits defaults prefixes fixed_ips sub_ports";
    const junk = [null, 7, "x", [7], { toString: [] }].map((value) =>
      Object.fromEntries(keys.split(" ").map((key) => [key, value])),
    );
    for (const kind of error.match(/\w+(?=,|\.$)/g))
      expect(await carry(kind, ...junk, { id: { toString: 1 } })).toHaveLength(6);
    const agent = {
      agent_type: "OVN Metadata agent",
      configurations: { "bridge-mappings": { toString: 1 } },
    };
    expect(await carry("agent", { ...agent, host: "odd" })).toMatchObject([{ outcome: "created" }]);
  });
});

it("an attribute that cannot be carried is named, and one that is blank is not", async () => {
  const { port } = await addressed();
  const [carried] = await carry("port", { ...port(11), dns_name: "not one", hints: { a: 1 }, trusted: null });
  expect(carried).toMatchObject({ outcome: "created", dropped: [{ field: "dns_name" }, { field: "hints" }] });
});

it("what is here already stays as it is, and the difference is named", async () => {
  const { port } = await addressed();
  const [{ id }] = await carry("port", { ...port(11), name: "first" });
  expect(
    await carry("port", { ...port(11), id, name: "first", status: "ACTIVE", revision_number: 9 }),
  ).toMatchObject([{ outcome: "unchanged" }]);
  expect(await carry("port", { ...port(11, "10.0.0.12"), id, name: "second" })).toMatchObject([
    { outcome: "kept", reason: "It differs in name, fixed_ips." },
  ]);
  expect(await get(`ports/${id}`)).toMatchObject({ name: "first" });
});

it("a default group that is in use stays the project's only one", async () => {
  const member = await networkUser(rackwire);
  const { id: network_id } = await member.create("networks");
  const [own] = (await member.create("ports", { network_id })).security_groups;
  const theirs = { id: randomUUID(), name: "default", project_id: member.project };
  for (const outcome of ["created", "unchanged"])
    expect(await carry("security_group", theirs)).toMatchObject([{ outcome, dropped: [{ field: "name" }] }]);
  expect(await member.get("security-groups")).toMatchObject([
    { id: own, name: "default" },
    { id: theirs.id, name: "imported-default" },
  ]);
});

it("a bridge reads everything anew after a batch, and the record takes the chassis groups that it finds", async () => {
  await ovn.connect("one");
  const wanted = async (cursor = null) => (await ovn.post(OvnPath.wanted, { cursor })).body;
  const { cursor } = await wanted();
  const agents = ["a", "b"].map((id) => ({ id, host: id, agent_type: "OVN Controller Gateway agent" }));
  expect(await carry("agent", ...agents)).toMatchObject([{ outcome: "created" }, { outcome: "created" }]);
  const { network_id } = await addressed();
  expect((await wanted(cursor)).restart).toBe(true);

  async function prioritiesAfter(mark, chassis) {
    const groups = [network_id, randomUUID()].map((id) => ({ name: `neutron-${id}`, chassis }));
    const claim = { database: "first", mark, plan: { inserts: 0, updates: 0, deletes: 3 }, groups };
    expect((await ovn.post(OvnPath.claim, claim)).body).toEqual({ refusal: expect.any(String) });
    const rows = (await wanted()).units.flatMap((unit) => unit.rows);
    return rows.filter(({ table }) => table === "HA_Chassis").map(({ columns }) => Object.values(columns));
  }
  const found = Object.entries({ b: 9, a: 4 });
  expect(await prioritiesAfter("another:1:1", found)).toEqual([]);
  expect(await prioritiesAfter(null, [...found, ["unknown", 2]])).toEqual(found);
  expect(await prioritiesAfter(null, [["a", 30]])).toEqual(found);
});

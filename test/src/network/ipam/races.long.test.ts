import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const atOnce = (count, make) => Promise.all(times(count, make));
const made = (answers, member) =>
  answers.filter(({ status }) => status === 201).map(({ body }) => body[member]);
const refusals = (answers) => [
  ...new Set(answers.filter(({ status }) => status >= 400).map(({ body }) => body.NeutronError.type)),
];

async function site(cidr, quota = -1) {
  const member = await networkUser(rackwire);
  await admin.ok("PUT", `quotas/${member.project}`, { quota: { port: quota } });
  const { id: network_id } = await member.create("networks");
  const subnet = await member.create("subnets", { network_id, ip_version: 4, cidr });
  const addPort = (fields = {}) => member.request("POST", "ports", { port: { network_id, ...fields } });
  return { member, network_id, subnet, addPort };
}

describe("rivals", () => {
  it("get each address of a /24 once", async () => {
    const { addPort } = await site("10.0.0.0/24");
    // On a busy machine workerd drops the connections that it has not read within 15 s. Had one been served,
    // its address would be missing below.
    const persist = (tries) =>
      addPort().catch((error) => (tries > 1 ? persist(tries - 1) : Promise.reject(error)));
    const answers = await atOnce(300, () => persist(5));
    const addresses = made(answers, "port").map((port) => port.fixed_ips[0].ip_address);
    expect(addresses.sort()).toEqual(times(252, (at) => `10.0.0.${at + 3}`).sort());
    expect(refusals(answers)).toEqual(["IpAddressGenerationFailure"]);
  }, 180_000);

  it("on several networks never pass the port quota", async () => {
    const { member } = await site("10.0.0.0/24", 12);
    const networks = await member.ok("POST", "networks", { networks: times(4, () => ({ name: "" })) });
    const answers = await atOnce(24, (at) =>
      member.request("POST", "ports", { port: { network_id: networks[at % 4].id } }),
    );
    expect(refusals(answers)).toEqual(["OverQuota"]);
    expect(await member.get("ports")).toHaveLength(12);
  });

  it("get subnets of one pool that never overlap", async () => {
    const member = await networkUser(rackwire);
    const pool = await admin.create("subnetpools", {
      name: "p",
      prefixes: ["10.8.0.0/20"],
      default_prefixlen: 24,
      shared: true,
      is_default: true,
    });
    const networks = await member.ok("POST", "networks", { networks: times(20, () => ({ name: "" })) });
    // The two ways to name the pool take different locks, so that only the guards keep these apart.
    const answers = await atOnce(20, (at) => {
      const source = at % 2 ? { subnetpool_id: pool.id } : { use_default_subnetpool: true };
      return member.request("POST", "subnets", {
        subnet: { network_id: networks[at].id, ip_version: 4, ...source },
      });
    });
    expect(
      made(answers, "subnet")
        .map(({ cidr }) => cidr)
        .sort(),
    ).toEqual(times(16, (at) => `10.8.${at}.0/24`).sort());
    expect(refusals(answers)).toEqual(["SubnetAllocationError"]);
  });

  it.each(["networks", "subnets"])("leave no orphan when %s are deleted under them", async (kind) => {
    for (const position of [0, 1, 3]) {
      const { member, network_id, subnet, addPort } = await site("10.0.0.0/24");
      const path = `${kind}/${kind === "networks" ? network_id : subnet.id}`;
      const answers = await atOnce(6, (at) => (at === position ? member.request("DELETE", path) : addPort()));
      const addressed = (await member.get("ports")).filter((port) => port.fixed_ips.length > 0);
      expect(answers.every(({ status }) => status < 500)).toBe(true);
      expect([answers[position].status, addressed.length]).toBeOneOf([
        [204, 0],
        [409, 6],
      ]);
    }
  });

  it("all get an address on a SLAAC subnet that is made meanwhile, under another lock", async () => {
    const { member, network_id, addPort } = await site("10.0.0.0/24");
    const { id } = await member.create("subnetpools", { name: "p", prefixes: ["2001:db8::/48"] });
    const subnet = { network_id, ip_version: 6, subnetpool_id: id, ipv6_address_mode: "slaac" };
    await atOnce(10, (at) => (at === 4 ? member.create("subnets", subnet) : addPort()));
    expect((await member.get("ports")).map((port) => port.fixed_ips.length)).toEqual(times(10, () => 2));
  });
});

describe("within the platform's limits", () => {
  it("1,000 ports are made at once, and 10,000 are listed and follow a SLAAC subnet", async () => {
    const { member, network_id } = await site("10.0.0.0/16");
    for (let round = 0; round < 10; round++) {
      expect(await member.ok("POST", "ports", { ports: times(1000, () => ({ network_id })) })).toHaveLength(
        1000,
      );
    }
    const slaac = await member.create("subnets", {
      network_id,
      ip_version: 6,
      cidr: "2001:db8::/64",
      ipv6_address_mode: "slaac",
    });
    const all = await member.get("ports");
    expect(new Set(all.flatMap((port) => port.fixed_ips.map((ip) => ip.ip_address))).size).toBe(20_002);
    expect(new Set(all.map((port) => port.mac_address)).size).toBe(10_001);
    await member.remove("subnets", slaac.id);
    expect((await admin.get(`network-ip-availabilities/${network_id}`)).used_ips).toBe(10_001);
  }, 180_000);

  it("a bulk create that fails at its last port leaves nothing", async () => {
    const { member, network_id } = await site("10.0.0.0/29");
    expect(await member.refusal("POST", "ports", { ports: times(5, () => ({ network_id })) })).toEqual([
      409,
      "IpAddressGenerationFailure",
    ]);
    expect(await member.ok("POST", "ports", { ports: times(4, () => ({ network_id })) })).toHaveLength(4);
  });
});

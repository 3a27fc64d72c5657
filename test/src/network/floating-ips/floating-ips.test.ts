import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { join, outsideSubnet, part, raceOf, routedSubnet, subnetOf } from "../../../support/routing.ts";

const rackwire = useRackwire();
let admin;
let member;
let outside;

beforeAll(async () => {
  [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
  await admin.ok("PUT", `quotas/${member.project}`, { quota: { router: -1, floatingip: -1 } });
  outside = await outsideSubnet(admin);
});

const post = (fields = {}) => [
  "POST",
  "floatingips",
  { floatingip: { floating_network_id: outside.network_id, ...fields } },
];
const put = ({ id }, fields) => ["PUT", `floatingips/${id}`, { floatingip: fields }];
const IDLE = { port_id: null, fixed_ip_address: null, router_id: null, port_details: null, status: "DOWN" };

describe("a floating IP", () => {
  it("holds its address through a port that only it can delete", async () => {
    const floating = await member.ok(...post({ dns_name: "Web", dns_domain: "example.com." }));
    expect(floating).toMatchObject({
      ...IDLE,
      dns_name: "web",
      dns_domain: "example.com.",
      port_forwardings: [],
    });
    expect(floating).not.toHaveProperty("subnet_id");
    const [port] = await admin.get(`ports?device_id=${floating.id}`);
    expect(port).toMatchObject({ status: "N/A", fixed_ips: [{ ip_address: floating.floating_ip_address }] });
    expect(await admin.refusal("DELETE", `ports/${port.id}`)).toEqual([409, "ServicePortInUse"]);
    expect(await admin.refusal("PUT", `ports/${port.id}`, { port: { fixed_ips: [] } })).toEqual([
      400,
      "BadRequest",
    ]);

    const same = post({ floating_ip_address: floating.floating_ip_address });
    expect(await member.refusal(...same)).toEqual([403, "PolicyNotAuthorized"]);
    expect(await admin.refusal(...same)).toEqual([409, "IpAddressAlreadyAllocated"]);
    await member.remove("floatingips", floating.id);
    expect((await admin.ok(...same)).floating_ip_address).toBe(floating.floating_ip_address);
  });

  it("comes only from an IPv4 subnet of an external network, which the pools list", async () => {
    const inside = await subnetOf(member, "10.0.0.0/24");
    const six = await subnetOf(
      admin,
      "2001:db8::/64",
      {},
      (await admin.create("networks", { "router:external": true })).id,
    );
    for (const { network_id } of [inside, six]) {
      expect(await member.refusal(...post({ floating_network_id: network_id }))).toEqual([400, "BadRequest"]);
    }
    expect(await member.get("floatingip-pools")).toMatchObject([
      { subnet_id: outside.id, cidr: outside.cidr },
    ]);
  });

  it("is associated through the router that reaches the port, and holds that path", async () => {
    const { router, subnet, port } = await routedSubnet(member, outside);
    const floating = await member.ok(...post({ port_id: port.id }));
    const associated = {
      router_id: router.id,
      fixed_ip_address: port.fixed_ips[0].ip_address,
      status: "ACTIVE",
    };
    expect(floating).toMatchObject({
      ...associated,
      port_details: { mac_address: port.mac_address, admin_state_up: true },
    });
    expect(await member.ok(...put(floating, { description: "kept" }))).toMatchObject(associated);

    expect(await member.refusal(...part(router, { subnet_id: subnet.id }))).toEqual([
      409,
      "RouterInterfaceInUseByFloatingIP",
    ]);
    const closed = { router: { external_gateway_info: {} } };
    expect(await member.refusal("PUT", `routers/${router.id}`, closed)).toEqual([
      409,
      "RouterExternalGatewayInUseByFloatingIp",
    ]);
    expect(await member.refusal("PUT", `ports/${port.id}`, { port: { fixed_ips: [] } })).toEqual([
      400,
      "BadRequest",
    ]);
    expect(await member.ok(...put(floating, {}))).toMatchObject(IDLE);
    await member.ok("PUT", `routers/${router.id}`, closed);
    expect(await member.refusal(...put(floating, { port_id: port.id }))).toEqual([
      404,
      "ExternalGatewayForFloatingIPNotFound",
    ]);
  });

  it("prefers the router that is the subnet's gateway", async () => {
    const subnet = await subnetOf(member, "10.0.0.0/24");
    const newPort = () => member.create("ports", { network_id: subnet.network_id });
    const newRouter = () =>
      member.create("routers", { external_gateway_info: { network_id: outside.network_id } });
    const [side, main] = [await newRouter(), await newRouter()];
    await member.ok(...join(side, { port_id: (await newPort()).id }));
    await member.ok(...join(main, { subnet_id: subnet.id }));
    expect((await member.ok(...post({ port_id: (await newPort()).id }))).router_id).toBe(main.id);
  });

  it("goes through a router that is named, if that has the gateway", async () => {
    const [{ router }, closed] = [await routedSubnet(member, outside), await member.create("routers")];
    const { id: port_id } = await member.create("ports", {
      network_id: (await subnetOf(member, "10.1.0.0/24")).network_id,
    });
    expect(await member.refusal(...post({ port_id, router_id: closed.id }))).toEqual([409, "Conflict"]);
    const floating = await member.ok(...post({ port_id, router_id: router.id }));
    expect((await member.ok(...put(floating, { description: "kept" }))).router_id).toBe(router.id);
  });

  it("needs to be told which of a port's addresses it stands for", async () => {
    const { port, newPort } = await routedSubnet(member, outside);
    await member.remove("ports", port.id);
    const { id: port_id } = await newPort({
      fixed_ips: [{ ip_address: "10.0.0.253" }, { ip_address: "10.0.0.254" }],
    });
    for (const fields of [
      { port_id },
      { port_id, fixed_ip_address: "10.0.0.9" },
      { fixed_ip_address: "10.0.0.253" },
    ]) {
      expect(await member.refusal(...post(fields))).toEqual([400, "BadRequest"]);
    }
    const floating = await member.ok(...post({ port_id, fixed_ip_address: "10.0.0.253" }));
    await member.ok(...post({ port_id, fixed_ip_address: "10.0.0.254" }));
    const taken = put(floating, { port_id, fixed_ip_address: "10.0.0.254" });
    expect(await member.refusal(...taken)).toEqual([409, "FloatingIPPortAlreadyAssociated"]);
  });

  it("outlives its port, unless it is another project's", async () => {
    const { port, newPort } = await routedSubnet(member, outside);
    const floating = await member.ok(...post({ port_id: port.id }));
    await member.remove("ports", port.id);
    expect(await member.get(`floatingips/${floating.id}`)).toMatchObject({
      ...IDLE,
      revision_number: floating.revision_number + 1,
    });
    const other = await newPort();
    await admin.ok(...post({ port_id: other.id }));
    expect(await member.refusal("DELETE", `ports/${other.id}`)).toEqual([409, "FipAssociated"]);
  });

  it("goes with its network while it is idle", async () => {
    const { network_id } = await outsideSubnet(admin);
    const { id } = await member.ok(...post({ floating_network_id: network_id }));
    await admin.remove("networks", network_id);
    expect(await member.refusal("GET", `floatingips/${id}`)).toEqual([404, "FloatingIPNotFound"]);
  });

  it("holds a QoS policy", async () => {
    const { id } = await admin.ok("POST", "qos/policies", { policy: { name: "slow", shared: true } });
    const floating = await member.ok(...post({ qos_policy_id: id }));
    expect(await admin.refusal("DELETE", `qos/policies/${id}`)).toEqual([409, "QosPolicyInUse"]);
    expect((await member.ok(...put(floating, { qos_policy_id: null }))).qos_policy_id).toBeNull();
  });

  it("can be made by the hundred in one request", async () => {
    const { network_id } = await outsideSubnet(admin);
    const floatingips = Array.from({ length: 200 }, () => ({ floating_network_id: network_id }));
    const made = await member.ok("POST", "floatingips", { floatingips });
    expect(new Set(made.map((each) => each.floating_ip_address)).size).toBe(200);
    await admin.remove("networks", network_id);
  });
});

describe("in a race", () => {
  it("a fixed IP gets one floating IP of a network, and the losers hold no address", async () => {
    const own = await outsideSubnet(admin);
    const { port } = await routedSubnet(member, own);
    const onOwn = { floating_network_id: own.network_id };
    const idle = [
      await member.ok(...post(onOwn)),
      await member.ok(...post(onOwn)),
      await member.ok(...post(onOwn)),
    ];
    const fresh = post({ ...onOwn, port_id: port.id });
    const statuses = await raceOf(member, [
      fresh,
      fresh,
      ...idle.map((each) => put(each, { port_id: port.id })),
    ]);
    expect(statuses.slice(1)).toEqual([409, 409, 409, 409]);
    expect(await member.get(`floatingips?port_id=${port.id}`)).toHaveLength(1);
    const holders = await admin.get(`ports?network_id=${own.network_id}&device_owner=network:floatingip`);
    expect(holders).toHaveLength(
      (await member.get(`floatingips?floating_network_id=${own.network_id}`)).length,
    );
  });

  it("an association and the removal of its interface do not both succeed", async () => {
    for (let round = 0; round < 4; round++) {
      const [{ router, subnet, port }, floating] = [
        await routedSubnet(member, outside),
        await member.ok(...post()),
      ];
      const requests = [put(floating, { port_id: port.id }), part(router, { subnet_id: subnet.id })];
      expect(await raceOf(member, round % 2 ? requests : requests.reverse())).toBeOneOf([
        [200, 404],
        [200, 409],
      ]);
    }
  });
});

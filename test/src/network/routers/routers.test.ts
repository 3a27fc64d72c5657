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
  await admin.ok("PUT", `quotas/${member.project}`, { quota: { router: -1 } });
  outside = await outsideSubnet(admin);
});

const put = (router, fields) => ["PUT", `routers/${router.id}`, { router: fields }];
const act = (router, action, fields) => ["PUT", `routers/${router.id}/${action}`, { router: fields }];
const portsOf = (router) => admin.get(`ports?device_id=${router.id}`);
const on = (subnet, more = {}) => ({ network_id: subnet.network_id, ...more });
const at = (subnet, host) => ({ subnet_id: subnet.id, ip_address: subnet.cidr.replace("0/24", host) });

describe("a router", () => {
  it("shows only an admin that it is highly available, which it must be", async () => {
    const router = await member.create("routers");
    expect(router).toMatchObject({
      status: "ACTIVE",
      external_gateway_info: null,
      external_gateways: [],
      routes: [],
    });
    expect(router).not.toHaveProperty("ha");
    expect(await admin.get(`routers/${router.id}`)).toMatchObject({
      ha: true,
      enable_default_route_bfd: false,
    });
    expect(await admin.refusal(...put(router, { ha: false }))).toEqual([400, "InvalidInput"]);
    expect(await member.refusal(...put(router, { enable_default_route_ecmp: true }))).toEqual([
      403,
      "PolicyNotAuthorized",
    ]);
    await admin.ok(...put(router, { enable_default_route_ecmp: true }));
    expect(await admin.ok(...put(router, { enable_default_route_ecmp: null }))).toMatchObject({
      enable_default_route_ecmp: true,
    });
  });

  it("cannot be deleted with an interface, and takes its gateway along", async () => {
    const { router, subnet } = await routedSubnet(member, outside);
    expect(await member.refusal("DELETE", `routers/${router.id}`)).toEqual([409, "RouterInUse"]);
    await member.ok(...part(router, { subnet_id: subnet.id }));
    await member.remove("routers", router.id);
    expect(await portsOf(router)).toEqual([]);
  });

  it("keeps its ports, their subnets and its external network from other changes", async () => {
    const { router, subnet, port } = await routedSubnet(member, outside);
    await member.remove("ports", port.id);
    for (const { id } of await portsOf(router)) {
      expect(await admin.refusal("DELETE", `ports/${id}`)).toEqual([409, "ServicePortInUse"]);
      for (const change of [{ device_id: "" }, { fixed_ips: [] }]) {
        expect(await admin.refusal("PUT", `ports/${id}`, { port: change })).toEqual([
          409,
          "ServicePortInUse",
        ]);
      }
    }
    expect(await member.refusal("DELETE", `subnets/${subnet.id}`)).toEqual([409, "SubnetInUse"]);
    const inward = { network: { "router:external": false } };
    expect(await admin.refusal("PUT", `networks/${outside.network_id}`, inward)).toEqual([
      409,
      "ExternalNetworkInUse",
    ]);
    const [grant] = await admin.get(`rbac-policies?object_id=${outside.network_id}`);
    expect(await admin.refusal("DELETE", `rbac-policies/${grant.id}`)).toEqual([409, "RbacPolicyInUse"]);
  });

  it("cannot be claimed by another project's port", async () => {
    const [router, network] = [await admin.create("routers"), await member.create("networks")];
    const port = { network_id: network.id, device_owner: "network:router_interface", device_id: router.id };
    expect(await member.refusal("POST", "ports", { port })).toEqual([409, "DeviceIDNotOwnedByTenant"]);
  });
});

describe("a gateway", () => {
  it("is a port of no project, whose address and SNAT only an admin chooses", async () => {
    const own = await outsideSubnet(admin);
    const router = await member.create("routers");
    const info = on(own, { enable_snat: false, external_fixed_ips: [at(own, 9)] });
    expect(await member.refusal(...put(router, { external_gateway_info: info }))).toEqual([
      403,
      "PolicyNotAuthorized",
    ]);
    expect((await admin.ok(...put(router, { external_gateway_info: info }))).external_gateway_info).toEqual(
      info,
    );
    const [port] = await portsOf(router);
    expect(port).toMatchObject({ project_id: "", device_owner: "network:router_gateway" });

    await admin.ok(...put(router, { external_gateway_info: on(own, { external_fixed_ips: [at(own, 10)] }) }));
    expect(await portsOf(router)).toMatchObject([{ id: port.id, fixed_ips: [at(own, 10)] }]);
    expect((await member.ok(...put(router, { external_gateway_info: {} }))).external_gateway_info).toBeNull();
    expect(await portsOf(router)).toEqual([]);
  });

  it("is refused where it cannot work, and then no router is left", async () => {
    const inside = await subnetOf(member, "10.0.0.0/24");
    const refusal = (info) =>
      admin.refusal("POST", "routers", { router: { name: "never", external_gateway_info: info } });
    expect(await refusal(on(inside))).toEqual([400, "BadRequest"]);
    expect(await refusal({ network_id: crypto.randomUUID() })).toEqual([404, "NetworkNotFound"]);
    expect(await refusal(on(outside, { external_fixed_ips: [at(outside, 1)] }))).toEqual([400, "BadRequest"]);
    for (const bad of [3, [], { enable_snat: true }, on(outside, { x: 1 })]) {
      expect(await refusal(bad)).toEqual([400, "HTTPBadRequest"]);
    }
    expect(await admin.get("routers?name=never")).toEqual([]);
  });

  it("cannot overlap an interface", async () => {
    const [router, subnet] = [await member.create("routers"), await subnetOf(member, "172.16.0.0/16")];
    await member.ok(...join(router, { subnet_id: subnet.id }));
    expect(await member.refusal(...put(router, { external_gateway_info: on(outside) }))).toEqual([
      400,
      "BadRequest",
    ]);
  });

  it("gets an address on its network's first IPv6 subnet, but not on a second IPv4 one", async () => {
    const own = await outsideSubnet(admin);
    const router = await member.create("routers", { external_gateway_info: on(own) });
    await subnetOf(admin, "172.31.0.0/24", {}, own.network_id);
    const six = await subnetOf(admin, "2001:db8::/64", {}, own.network_id);
    const { external_fixed_ips } = (await member.get(`routers/${router.id}`)).external_gateway_info;
    expect(external_fixed_ips.map((ip) => ip.subnet_id)).toEqual([own.id, six.id]);
  });

  it("holds a QoS policy until it is cleared", async () => {
    const { id } = await admin.ok("POST", "qos/policies", { policy: { name: "slow", shared: true } });
    const router = await member.create("routers", {
      external_gateway_info: on(outside, { qos_policy_id: id }),
    });
    const again = await member.ok(...put(router, { external_gateway_info: on(outside) }));
    expect(again.external_gateway_info.qos_policy_id).toBe(id);
    expect(await admin.refusal("DELETE", `qos/policies/${id}`)).toEqual([409, "QosPolicyInUse"]);
    await member.ok(...put(router, { external_gateway_info: null }));
    await admin.remove("qos/policies", id);
  });

  it("can be one of several, which are added, reordered and removed", async () => {
    const [a, b] = [await outsideSubnet(admin), await outsideSubnet(admin)];
    const [one, two, three] = [
      [a, 5],
      [a, 6],
      [b, 7],
    ].map(([subnet, host]) => on(subnet, { external_fixed_ips: [at(subnet, host)] }));
    const router = await member.create("routers");
    const request = (verb, external_gateways) =>
      act(router, `${verb}_external_gateways`, { external_gateways });

    const added = await admin.ok(...request("add", [{ ...one, enable_snat: false }, two, three]));
    expect(added.external_gateways).toEqual([one, two, three]);
    expect(await admin.refusal(...request("add", [on(b, { enable_snat: true })]))).toEqual([
      400,
      "BadRequest",
    ]);
    expect(await admin.refusal(...request("remove", [on(a)]))).toEqual([400, "UnableToMatchGateways"]);
    const fewer = await member.ok(...request("remove", [one]));
    expect(fewer.external_gateway_info).toEqual({ ...two, enable_snat: false });

    const before = await portsOf(router);
    expect((await admin.ok(...request("update", [three, two]))).external_gateways).toEqual([three, two]);
    expect(await portsOf(router)).toEqual(before);
    expect((await member.ok(...request("update", []))).external_gateway_info).toBeNull();
    expect(await portsOf(router)).toEqual([]);
  });
});

describe("an interface", () => {
  it("takes the subnet's gateway address, and is logged", async () => {
    const [router, subnet] = [await member.create("routers"), await subnetOf(member, "10.0.0.0/24")];
    const { body } = await member.request(...join(router, { subnet_id: subnet.id }));
    expect(body).toMatchObject({ id: router.id, subnet_id: subnet.id, subnet_ids: [subnet.id] });
    expect(await portsOf(router)).toMatchObject([{ id: body.port_id, fixed_ips: [at(subnet, 1)] }]);
    expect((await rackwire.changes(router.id)).map(({ type }) => type)).toContain("router.interface.create");
    expect((await member.get(`routers/${router.id}`)).revision_number).toBeGreaterThan(
      router.revision_number,
    );
  });

  it("shares one port among a network's IPv6 subnets", async () => {
    const router = await member.create("routers");
    const first = await subnetOf(member, "2001:db8:1::/64");
    const second = await subnetOf(
      member,
      "2001:db8:2::/64",
      { ipv6_ra_mode: "slaac", ipv6_address_mode: "slaac" },
      first.network_id,
    );
    for (const { id } of [first, second]) await member.ok(...join(router, { subnet_id: id }));
    expect((await portsOf(router)).map((port) => port.fixed_ips.length)).toEqual([2]);
    await member.ok(...part(router, { subnet_id: first.id }));
    expect(await portsOf(router)).toMatchObject([{ fixed_ips: [{ subnet_id: second.id }] }]);
  });

  it("can be an existing port, once", async () => {
    const [router, subnet] = [await member.create("routers"), await subnetOf(member, "10.0.0.0/24")];
    const port = await member.create("ports", on(subnet));
    await member.ok(...join(router, { port_id: port.id }));
    expect(await member.refusal(...join(router, { port_id: port.id }))).toEqual([409, "PortInUse"]);
    const mismatch = { port_id: port.id, subnet_id: outside.id };
    expect(await member.refusal(...part(router, mismatch))).toEqual([400, "SubnetMismatchForPort"]);
    await member.ok(...part(router, { port_id: port.id }));
    expect(await member.refusal(...part(router, { port_id: port.id }))).toEqual([
      404,
      "RouterInterfaceNotFound",
    ]);
    expect(await member.refusal("GET", `ports/${port.id}`)).toEqual([404, "PortNotFound"]);
  });

  it("is refused with the reason", async () => {
    const { router } = await routedSubnet(member, outside);
    const shared = await subnetOf(
      admin,
      "10.5.0.0/24",
      {},
      (await admin.create("networks", { shared: true })).id,
    );
    const first = await subnetOf(member, "10.6.0.0/24");
    const second = await subnetOf(member, "10.7.0.0/24", {}, first.network_id);
    const portWith = async (subnets) => ({
      port_id: (
        await member.create("ports", on(first, { fixed_ips: subnets.map(({ id }) => ({ subnet_id: id })) }))
      ).id,
    });
    const by = async (...subnet) => ({ subnet_id: (await subnetOf(member, ...subnet)).id });
    for (const [named, reason] of [
      [[], "Either subnet_id or port_id"],
      [{ subnet_id: 5 }, "not a valid UUID"],
      [{ subnet_id: first.id, port_id: first.id }, "Cannot specify both"],
      [await by("10.0.0.0/16"), "overlaps"],
      [await by("10.1.0.0/24", { gateway_ip: null }), "must have a gateway IP"],
      [await by("2001:db8:3::/64", { ipv6_address_mode: "slaac" }), "external router"],
      [{ subnet_id: shared.id }, "not owned by project"],
      [await portWith([]), "at least one fixed IP"],
      [await portWith([first, second]), "multiple IPv4 subnets"],
    ]) {
      const { status, body } = await member.request(...join(router, named));
      expect([status, body.NeutronError?.message]).toEqual([400, expect.stringContaining(reason)]);
    }
  });
});

describe("extra routes", () => {
  const via = (nexthop, third = 0) => ({ destination: `192.168.${third}.0/24`, nexthop });

  it("need a neighbour as their next hop, and then hold its interface", async () => {
    const { router, subnet } = await routedSubnet(member, outside);
    for (const nexthop of ["10.9.0.2", "10.0.0.1"]) {
      expect(await member.refusal(...put(router, { routes: [via(nexthop)] }))).toEqual([
        400,
        "InvalidRoutes",
      ]);
    }
    await member.ok(...put(router, { routes: [via("10.0.0.9"), via(at(outside, 1).ip_address)] }));
    expect(await member.refusal(...part(router, { subnet_id: subnet.id }))).toEqual([
      409,
      "RouterInterfaceInUseByRoute",
    ]);
    expect(await member.refusal(...put(router, { external_gateway_info: {} }))).toEqual([
      400,
      "InvalidRoutes",
    ]);
    const many = Array.from({ length: 31 }, (_, third) => via("10.0.0.9", third));
    expect(await member.refusal(...put(router, { routes: many }))).toEqual([409, "OverQuota"]);
  });

  it("are added and removed without losing a rival's", async () => {
    const { router } = await routedSubnet(member, outside);
    const routes = [1, 2, 3, 4, 5].map((third) => via("10.0.0.9", third));
    await raceOf(
      member,
      routes.map((route) => act(router, "add_extraroutes", { routes: [route, routes[0]] })),
    );
    const left = await member.ok(
      ...act(router, "remove_extraroutes", { routes: [routes[0], via("10.0.0.8")] }),
    );
    expect(new Set(left.routes)).toEqual(new Set(routes.slice(1)));
  });
});

describe("in a race", () => {
  it("only one of several overlapping subnets joins a router", async () => {
    const router = await member.create("routers");
    const subnets = await Promise.all(
      [16, 20, 24, 24].map((length) => subnetOf(member, `10.0.0.0/${length}`)),
    );
    expect(
      await raceOf(
        member,
        subnets.map(({ id }) => join(router, { subnet_id: id })),
      ),
    ).toEqual([200, 400, 400, 400]);
    expect(await portsOf(router)).toHaveLength(1);
  });

  it("an interface that moves and one that joins do not end up overlapping", async () => {
    for (let round = 0; round < 3; round++) {
      const [router, from] = [await member.create("routers"), await subnetOf(member, "10.0.0.0/24")];
      const [to, rival] = [
        await subnetOf(member, "10.1.0.0/24", {}, from.network_id),
        await subnetOf(member, "10.1.0.0/16"),
      ];
      const { port_id } = (await member.request(...join(router, { subnet_id: from.id }))).body;
      const move = ["PUT", `ports/${port_id}`, { port: { fixed_ips: [{ subnet_id: to.id }] } }];
      expect(await raceOf(member, [move, join(router, { subnet_id: rival.id })])).toEqual([200, 400]);
    }
  });

  it.each(["routers", "subnets"])(
    "deleting one of the %s while an interface is added leaves no orphan",
    async (kind) => {
      for (let round = 0; round < 4; round++) {
        const [router, subnet] = [await member.create("routers"), await subnetOf(member, "10.0.0.0/24")];
        const requests = [
          join(router, { subnet_id: subnet.id }),
          ["DELETE", `${kind}/${(kind === "routers" ? router : subnet).id}`],
        ];
        const statuses = await raceOf(member, round % 2 ? requests : requests.reverse());
        expect([statuses, (await portsOf(router)).length]).toBeOneOf([
          [[200, 409], 1],
          [[204, 404], 0],
        ]);
      }
    },
  );
});

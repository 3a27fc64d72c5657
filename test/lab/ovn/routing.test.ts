/** Routers and their gateways, over three chassis, with real packets. Needs root. */
import { beforeAll, describe, expect, it } from "vitest";
import { join, subnetOf } from "../../support/routing.ts";
import { addressOf, allow, openGroup, portOn, routerOver } from "../../support/trace.ts";
import { PHYSICAL_NETWORK } from "./chassis.ts";
import { PING, useCloud, WEB } from "./cloud.ts";
import { until } from "./processes.ts";

/** A gateway takes over only while it sees some other chassis, so failover needs three. */
const cloud = useCloud({ hv1: { gateway: false }, hv2: {}, hv3: {} });
/** An address of `world`, which is behind the external subnet's gateway. */
const FAR = "203.0.113.1";
let external;
let world;

beforeAll(async () => {
  const { id } = await cloud.admin.create("networks", {
    ...{ "router:external": true, "provider:network_type": "flat" },
    "provider:physical_network": PHYSICAL_NETWORK,
  });
  external = await subnetOf(cloud.admin, "198.51.100.0/24", {}, id);
  const { outside } = cloud.fabric;
  await outside.ip(`address add 198.51.100.1/24 dev ${PHYSICAL_NETWORK}`, `address add ${FAR}/32 dev lo`);
  world = await cloud.guest("world", {}, outside);
});

async function project() {
  const tenant = await cloud.tenant();
  const open = { security_groups: [(await openGroup(tenant)).id] };
  const boot = (name, subnet, host, fields = {}) =>
    cloud.boot(tenant, name, subnet, host, { ...open, ...fields });
  return { tenant, boot };
}

/** A new project's guest, behind a router with a gateway. */
async function behindGateway(name, host = "hv1") {
  const { tenant, boot } = await project();
  const gateway = { external_gateway_info: { network_id: external.network_id } };
  const { router, subnets } = await routerOver(tenant, ["10.0.0.0/24"], gateway);
  const float = (fields = {}) =>
    tenant.create("floatingips", { floating_network_id: external.network_id, ...fields });
  const gatewayAddress = router.external_gateway_info.external_fixed_ips[0].ip_address;
  return {
    tenant,
    boot,
    router,
    subnet: subnets[0],
    float,
    gatewayAddress,
    guest: await boot(name, subnets[0], host),
  };
}

/** The trace is an admin's, since it passes other projects' routers. */
const onExternalNetwork = async (name) =>
  cloud.boot(cloud.admin, name, external, "hv1", { security_groups: [(await openGroup(cloud.admin)).id] });

const fromWorld = (address, packet = WEB) =>
  until(`the world gets an answer from ${address}`, () => world.call(packet.protocol, address, packet));

describe.concurrent("a router", () => {
  it("joins two networks, while it is enabled and has an interface on each", async () => {
    const { tenant, boot } = await project();
    const { router, subnets } = await routerOver(tenant, ["10.1.0.0/24", "10.2.0.0/24"]);
    const [left, right] = await Promise.all([
      boot("left", subnets[0], "hv1"),
      boot("right", subnets[1], "hv2"),
    ]);
    expect(await cloud.passes(left, right.address)).toMatchObject({ name: "right", peer: left.address });
    await cloud.passes(left, "10.2.0.1", [PING]);
    await tenant.update("routers", router.id, { admin_state_up: false });
    await cloud.isStopped(left, right.address, "is disabled");
    await tenant.update("routers", router.id, { admin_state_up: true });
    await cloud.passes(right, left.address);
    await tenant.ok("PUT", `routers/${router.id}/remove_router_interface`, { subnet_id: subnets[1].id });
    await cloud.isStopped(left, right.address, "has no route");
  });

  it("advertises IPv6 prefixes, and carries IPv6 within a network and between two", async () => {
    const { tenant, boot } = await project();
    const router = await tenant.create("routers");
    const joined = async (cidr, mode) => {
      const subnet = await subnetOf(tenant, cidr, { ipv6_ra_mode: mode, ipv6_address_mode: mode });
      await tenant.ok(...join(router, { subnet_id: subnet.id }));
      return subnet;
    };
    const [automatic, leased] = [
      await joined("fd00:1::/64", "slaac"),
      await joined("fd00:2::/64", "dhcpv6-stateful"),
    ];
    const guests = await Promise.all([
      boot("a", automatic, "hv1"),
      boot("b", automatic, "hv2"),
      boot("c", leased, "hv2"),
    ]);
    for (const { name, namespace } of guests)
      await until(`${name} hears its router`, () =>
        namespace.run("ip", "-6", "route", "show", "default", "proto", "ra"),
      );
    const [a, b, c] = guests;
    await c.leaseIpv6();
    expect(await cloud.passes(a, addressOf(b.port, 6))).toMatchObject({
      name: "b",
      peer: addressOf(a.port, 6),
    });
    expect(await cloud.passes(a, addressOf(c.port, 6))).toMatchObject({
      name: "c",
      peer: addressOf(a.port, 6),
    });

    const group = await tenant.create("security-groups");
    await allow(tenant, group);
    await tenant.update("ports", c.port.id, { security_groups: [group.id] });
    await cloud.isStopped(a, addressOf(c.port, 6), "no ingress rule");
    await allow(tenant, group, { ethertype: "IPv6", remote_ip_prefix: "fd00:1::/64" });
    await cloud.passes(a, addressOf(c.port, 6));
  });

  it("follows static routes to another router, which needs one back", async () => {
    const { tenant, boot } = await project();
    const near = await routerOver(tenant, ["10.1.0.0/24", "10.5.0.0/24"]);
    const far = await routerOver(tenant, ["10.2.0.0/24"]);
    const link = await portOn(tenant, near.subnets[1]);
    await tenant.ok(...join(far.router, { port_id: link.id }));
    const [left, right] = await Promise.all([
      boot("left", near.subnets[0], "hv1"),
      boot("right", far.subnets[0], "hv2"),
    ]);
    const route = ({ router }, nexthop) =>
      tenant.update("routers", router.id, { routes: [{ destination: "10.0.0.0/8", nexthop }] });
    await route(near, addressOf(link));
    await cloud.isStopped(left, right.address, "The reply: ");
    await route(far, "10.5.0.1");
    await cloud.passes(left, right.address);
    await cloud.isStopped(left, "10.77.0.1", "loop");
  });
});

describe.concurrent("a gateway", () => {
  it("hides its guests behind its own address, until SNAT is turned off", async () => {
    const { router, guest, gatewayAddress } = await behindGateway("inside");
    expect(await cloud.passes(guest, FAR, [PING, WEB], "leaves")).toMatchObject({
      name: "world",
      peer: gatewayAddress,
    });
    const neighbour = await onExternalNetwork("neighbour");
    guest.owner = cloud.admin;
    await cloud.passes(guest, neighbour.address);
    const external_gateway_info = { network_id: external.network_id, enable_snat: false };
    await cloud.admin.update("routers", router.id, { external_gateway_info });
    await cloud.settled();
    await until("the world cannot answer", async () => !(await guest.call("tcp", FAR, WEB)));
    await cloud.fabric.outside.ip(`route add ${guest.address}/32 via ${gatewayAddress}`);
    expect(await cloud.passes(guest, FAR, [PING, WEB], "leaves")).toMatchObject({ peer: guest.address });
  });

  it("translates a floating IP both ways, and follows it to another port", async () => {
    const { tenant, boot, subnet, float, guest } = await behindGateway("first");
    const [second, visitor] = await Promise.all([
      boot("second", subnet, "hv2"),
      onExternalNetwork("visitor"),
    ]);
    const { id, floating_ip_address: address } = await float({ port_id: guest.port.id });
    expect(await fromWorld(address)).toMatchObject({ name: "first", peer: "198.51.100.1" });
    expect(await cloud.passes(guest, FAR, [PING, WEB], "leaves")).toMatchObject({ peer: address });
    expect(await cloud.passes(visitor, address)).toMatchObject({ name: "first" });

    await tenant.update("floatingips", id, { port_id: second.port.id });
    await until("the floating IP has moved", async () => (await fromWorld(address)).name === "second");
    await tenant.update("floatingips", id, { port_id: null });
    await cloud.isStopped(visitor, address, "associated with no port");
  });

  it("forwards the ports that it is told to, and no others", async () => {
    const { tenant, boot, subnet, float, guest } = await behindGateway("server");
    const [insider, visitor] = await Promise.all([
      boot("insider", subnet, "hv2"),
      onExternalNetwork("visitor"),
    ]);
    const { id, floating_ip_address: address } = await float();
    const forward = (fields) =>
      tenant.create(`floatingips/${id}/port_forwardings`, {
        internal_port_id: guest.port.id,
        internal_ip_address: guest.address,
        ...fields,
      });
    const ssh = await forward({ protocol: "tcp", external_port: 2222, internal_port: 22 });
    await forward({ protocol: "udp", external_port_range: "8080:8081", internal_port_range: "80:81" });
    const [tcp, udp] = [
      { protocol: "tcp", port: 2222 },
      { protocol: "udp", port: 8081 },
    ];
    expect(await fromWorld(address, tcp)).toMatchObject({ name: "server", port: 22 });
    for (const from of [visitor, insider]) {
      expect(await cloud.passes(from, address, [tcp])).toMatchObject({ name: "server", port: 22 });
      expect(await cloud.passes(from, address, [udp])).toMatchObject({ name: "server", port: 81 });
    }
    await tenant.remove(`floatingips/${id}/port_forwardings`, ssh.id);
    await cloud.isStopped(visitor, address, "no port forwarding", [tcp, WEB]);
  });
});

it("SNAT covers networks behind another router unless told not to, and a floating IP is reached from inside", async () => {
  const { tenant, boot, router, subnet, float, guest, gatewayAddress } = await behindGateway("server");
  const inner = await routerOver(tenant, ["10.2.0.0/24"]);
  const link = await portOn(tenant, subnet);
  await tenant.ok(...join(inner.router, { port_id: link.id }));
  await tenant.update("routers", inner.router.id, {
    routes: [{ destination: "0.0.0.0/0", nexthop: "10.0.0.1" }],
  });
  await tenant.update("routers", router.id, {
    routes: [{ destination: "10.2.0.0/24", nexthop: addressOf(link) }],
  });
  const [nested, insider] = await Promise.all([
    boot("nested", inner.subnets[0], "hv1"),
    boot("insider", subnet, "hv2"),
  ]);
  expect(await cloud.passes(nested, FAR, [PING, WEB], "leaves")).toMatchObject({ peer: gatewayAddress });

  const { floating_ip_address: address } = await float({ port_id: guest.port.id });
  for (const from of [insider, guest])
    expect(await cloud.passes(from, address)).toMatchObject({ name: "server" });

  await cloud.rackwire.ok("PATCH", "/rackwire/v1/settings", { ovn_router_indirect_snat: false });
  await cloud.fabric.outside.ip(`route add 10.2.0.0/24 via ${gatewayAddress}`);
  await cloud.settled();
  expect(await cloud.passes(nested, FAR, [PING, WEB], "leaves")).toMatchObject({ peer: nested.address });
});

it("a gateway moves to another chassis when its own dies", async () => {
  const { router, float, guest } = await behindGateway("survivor");
  const { floating_ip_address: address } = await float({ port_id: guest.port.id });
  await cloud.passes(guest, FAR, [PING, WEB], "leaves");
  const [gatewayPort] = await cloud.admin.get(
    `ports?device_id=${router.id}&device_owner=network:router_gateway`,
  );
  const carrier = async () => {
    const { Port_Binding, Chassis } = await cloud.central.southbound.dump("Port_Binding", "Chassis");
    const { chassis } = Port_Binding.find(({ logical_port }) => logical_port === `cr-lrp-${gatewayPort.id}`);
    return Chassis.find(({ _uuid }) => _uuid === chassis)?.name;
  };
  for (const host of Object.values(cloud.hosts)) {
    const watched = () => host.vsctl("--bare", "--columns=name", "find", "Interface", "bfd_status:state=up");
    await until(`${host.name} watches both others`, async () => (await watched()).split(/\s+/).length === 2);
  }
  const first = await until("a chassis carries the gateway", carrier);
  await cloud.hosts[first].kill();
  expect(await cloud.passes(guest, FAR, [PING, WEB], "leaves")).toMatchObject({ peer: address });
  expect(await fromWorld(address)).toMatchObject({ name: "survivor" });
  expect(await carrier()).toBe(first === "hv2" ? "hv3" : "hv2");
});

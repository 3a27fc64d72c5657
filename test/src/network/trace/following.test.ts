/** Without OVN no port is plugged in, so most of these ignore status. The lab compares traces with packets. */
import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { join, outsideSubnet, subnetOf } from "../../../support/routing.ts";
import {
  addressOf,
  allow,
  NARROW_POOL,
  openGroup,
  portOn,
  routerOver,
  traceAs,
} from "../../../support/trace.ts";
import { newMac, vifClient, vlan } from "../../../support/vifs.ts";

const rackwire = useRackwire();
let admin;
let user;
let open;

beforeAll(async () => {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { network_quotas: { router: -1, security_group: -1 } });
  [admin, user] = [await networkAdmin(rackwire), await networkUser(rackwire)];
  open = { security_groups: [(await openGroup(user)).id] };
});

const trace = (from, to, query = {}, client = user) =>
  traceAs(client, from, to.id ? addressOf(to) : to, { ignore_status: true, ...query });
const ended = (verdict, reason = "") => ({ verdict, reason: expect.stringContaining(reason) });
const path = ({ hops }, direction = "request") =>
  hops.filter((hop) => hop.direction === direction).map((hop) => hop.resource);

/** Two ports of one network. The second is in a new group, which lets nothing in. */
async function neighbours(groupFields = {}, cidr = "10.0.0.0/24") {
  const subnet = await subnetOf(user, cidr, cidr.includes(":") ? {} : NARROW_POOL);
  const group = await user.create("security-groups", { name: "web", ...groupFields });
  const from = await portOn(user, subnet, open);
  return { subnet, group, from, to: await portOn(user, subnet, { security_groups: [group.id] }) };
}

/** Whole addresses only: a random one may begin another, as .14 does .140. */
const masking = (address, answer) =>
  JSON.stringify(answer).replace(/\d+(\.\d+){3}/g, (each) => (each === address ? "X" : each));

describe("within a network", () => {
  it("names the group that lacks a rule, and then the rule that lets the packet in", async () => {
    const { group, from, to } = await neighbours();
    expect(await trace(from, to, { port: 80 })).toMatchObject(
      ended("stopped", 'in its security groups ("web")'),
    );
    const rule = await allow(user, group, { protocol: "6", port_range_min: 80, port_range_max: 81 });
    const found = await trace(from, to, { port: 80 });
    expect(found).toMatchObject({ verdict: "reaches", destination_port_id: to.id });
    expect(found.hops.map((hop) => hop.id)).toContain(rule.id);
    expect(path(found)).toEqual(["port", "security_group_rule", "network", "security_group_rule", "port"]);
    for (const query of [{ port: 79 }, { port: 82 }, { port: 80, protocol: "udp" }, {}])
      expect(await trace(from, to, query)).toMatchObject(ended("stopped", "no ingress rule"));
  });

  it("applies the sender's egress rules", async () => {
    const { group, from, to } = await neighbours();
    for (const { id } of group.security_group_rules) await user.remove("security-group-rules", id);
    expect(await trace(to, from)).toMatchObject(ended("stopped", "no egress rule"));
    await user.update("ports", to.id, { security_groups: [] });
    expect(await trace(to, from)).toMatchObject(ended("stopped", "no security group"));
    await user.update("ports", to.id, { port_security_enabled: false });
    expect(await trace(to, from)).toMatchObject(ended("reaches"));
  });

  it.each([
    ["a prefix", (address) => ({ remote_ip_prefix: `${address}/32` })],
    [
      "a group",
      // Its own: a group matches by address, and the members of `open` on other networks have the same ones.
      async (_, from) => {
        const { id } = await openGroup(user);
        await user.update("ports", from.id, { security_groups: [id] });
        return { remote_group_id: id };
      },
    ],
    [
      "an address group",
      async (address) => ({
        remote_address_group_id: (await user.create("address-groups", { addresses: [`${address}/32`] })).id,
      }),
    ],
  ])("lets in only the remote that a rule names as %s", async (_, remoteOf) => {
    const { subnet, group, from, to } = await neighbours();
    await allow(user, group, await remoteOf(addressOf(from), from));
    expect(await trace(from, to)).toMatchObject(ended("reaches"));
    expect(await trace(await portOn(user, subnet), to)).toMatchObject(ended("stopped", "no ingress rule"));
  });

  it("matches IPv6 only by IPv6 rules, with ICMPv6's types", async () => {
    const { group, from, to } = await neighbours({}, "fd00:1::/64");
    await allow(user, group);
    await allow(user, group, { ethertype: "IPv6", protocol: "icmp", port_range_min: 8 });
    expect(await trace(from, addressOf(to, 6))).toMatchObject(ended("stopped"));
    await allow(user, group, { ethertype: "IPv6", protocol: "icmp", port_range_min: 128 });
    expect(await trace(from, addressOf(to, 6).toUpperCase())).toMatchObject(ended("reaches"));
  });

  it("needs a rule for the reply in a stateless group", async () => {
    const { group, from, to } = await neighbours({ stateful: false });
    expect(await trace(to, from, { port: 22 })).toMatchObject(ended("stopped", "The reply: "));
    await allow(user, group, { protocol: "tcp", port_range_min: 32768, port_range_max: 60999 });
    expect(await trace(to, from, { port: 22 })).toMatchObject(ended("reaches"));
    expect(await trace(to, from, { port: 22, source_port: 1024 })).toMatchObject(
      ended("stopped", "stateless"),
    );
  });

  it("drops a source that is not the port's, unless it is an allowed pair", async () => {
    const { from, to } = await neighbours();
    expect(await trace(to, from, { source: "10.0.0.222" })).toMatchObject(ended("stopped", "port security"));
    await user.update("ports", to.id, { allowed_address_pairs: [{ ip_address: "10.0.0.222" }] });
    expect(await trace(to, from, { source: "10.0.0.222" })).toMatchObject(ended("reaches"));
    await user.update("ports", to.id, { allowed_address_pairs: [{ ip_address: "10.0.0.128/25" }] });
    expect(await trace(to, from, { source: "10.0.0.223" })).toMatchObject(ended("reaches"));
  });

  it("stops at a port that is disabled, and at an address that nobody has", async () => {
    const { from, to } = await neighbours();
    expect(await trace(from, "10.0.0.250")).toMatchObject(ended("stopped", "no port with the address"));
    expect(await trace(from, "10.9.0.1")).toMatchObject(
      ended("stopped", "no router or port with the address 10.0.0.1"),
    );
    await user.update("ports", from.id, { admin_state_up: false });
    expect(await trace(to, from)).toMatchObject(ended("stopped", "admin_state_up"));
    expect(await trace(from, to)).toMatchObject(ended("stopped", "admin_state_up"));
  });

  it("reports ports that are not plugged in, and goes on to find what else is wrong", async () => {
    const { from, to } = await neighbours();
    expect(await trace(to, from, { ignore_status: false })).toMatchObject(
      ended("stopped", `${to.id} is DOWN`),
    );
    const found = await trace(from, to, { ignore_status: false });
    expect(found).toMatchObject(ended("stopped", "no ingress rule"));
    expect(found.hops.filter((hop) => hop.stops).map((hop) => hop.id)).toEqual([from.id, to.id, to.id]);
  });
});

describe("across routers", () => {
  it("follows connected routes, until the router or its interface is disabled", async () => {
    const { router, subnets } = await routerOver(user, ["10.1.0.0/24", "10.2.0.0/24"]);
    const [from, to] = [await portOn(user, subnets[0], open), await portOn(user, subnets[1], open)];
    expect(path(await trace(from, to), "reply")).toContain("router");
    expect(await trace(from, "10.2.0.1")).toMatchObject(ended("reaches", "answers icmp"));
    expect(await trace(from, "10.2.0.1", { port: 22 })).toMatchObject(ended("stopped", "nothing but pings"));
    expect(await trace(from, "10.3.0.1")).toMatchObject(ended("stopped", "has no route to 10.3.0.1"));
    const [link] = await user.get(`ports?device_id=${router.id}&network_id=${subnets[1].network_id}`);
    await expect(trace(link, to)).rejects.toThrow("starts at a machine's port");
    await user.update("ports", link.id, { admin_state_up: false });
    expect(await trace(from, to)).toMatchObject(ended("stopped", "has disabled its port"));
    await user.update("routers", router.id, { admin_state_up: false });
    expect(await trace(from, to)).toMatchObject(ended("stopped", `${router.id} is disabled`));
  });

  it("follows static routes both ways, and finds a loop", async () => {
    const left = await routerOver(user, ["10.1.0.0/24", "10.5.0.0/24"]);
    const right = await routerOver(user, ["10.2.0.0/24"]);
    const link = await portOn(user, left.subnets[1]);
    await user.ok(...join(right.router, { port_id: link.id }));
    const [from, to] = [
      await portOn(user, left.subnets[0], open),
      await portOn(user, right.subnets[0], open),
    ];
    const route = ({ router }, nexthop) =>
      user.update("routers", router.id, { routes: [{ destination: "10.0.0.0/8", nexthop }] });
    await route(left, addressOf(link));
    expect(await trace(from, to)).toMatchObject(
      ended("stopped", `The reply: Router ${right.router.id} has no route`),
    );
    await route(right, "10.5.0.1");
    expect(await trace(from, to)).toMatchObject(ended("reaches"));
    expect(await trace(from, "10.77.0.1")).toMatchObject(ended("stopped", "loop"));
  });

  it("follows each of equal routes, and tells of the one that loses connections", async () => {
    const left = await routerOver(user, ["10.1.0.0/24", "10.5.0.0/24"]);
    const right = await routerOver(user, ["10.2.0.0/24"]);
    const link = await portOn(user, left.subnets[1], { fixed_ips: [{ ip_address: "10.5.0.10" }] });
    await user.ok(...join(right.router, { port_id: link.id }));
    const [from, to] = [
      await portOn(user, left.subnets[0], open),
      await portOn(user, right.subnets[0], open),
    ];
    const route = ({ router }, destination, ...hops) =>
      user.update("routers", router.id, { routes: hops.map((nexthop) => ({ destination, nexthop })) });
    await route(right, "10.1.0.0/24", "10.5.0.1");
    await route(left, "10.2.0.0/24", "10.5.0.10", "10.5.0.251");
    expect(await trace(from, to)).toMatchObject({
      verdict: "stopped",
      reason: expect.stringMatching(/^On 1 of 2 equal paths: .* address 10\.5\.0\.251/),
    });
    await route(right, "10.1.0.0/24", "10.5.0.1", "10.5.0.252", "10.5.0.253");
    expect(await trace(from, to)).toMatchObject(ended("stopped", "On 3 of 4 equal paths: The reply:"));
    // A connected route has no equal.
    await route(left, "10.2.0.0/24", "10.5.0.10");
    await user.update("routers", right.router.id, {
      routes: ["10.1.0.0/24", "10.2.0.0/24"].map((destination) => ({ destination, nexthop: "10.5.0.1" })),
    });
    expect(await trace(from, to)).toMatchObject(ended("reaches"));
  });

  it("follows a host route to a machine that forwards, if its port may", async () => {
    const host_routes = [{ destination: "10.8.0.0/16", nexthop: "10.0.0.9" }];
    const subnet = await subnetOf(user, "10.0.0.0/24", { ...NARROW_POOL, gateway_ip: null, host_routes });
    const firewall = await portOn(user, subnet, { ...open, fixed_ips: [{ ip_address: "10.0.0.9" }] });
    const from = await portOn(user, subnet, open);
    expect(await trace(from, "10.9.0.1")).toMatchObject(ended("stopped", "no gateway and no host route"));
    expect(await trace(from, "10.8.0.1")).toMatchObject(ended("stopped", "port security"));
    await user.update("ports", firewall.id, { allowed_address_pairs: [{ ip_address: "10.8.0.0/16" }] });
    expect(await trace(from, "10.8.0.1")).toMatchObject({
      verdict: "leaves",
      destination_port_id: firewall.id,
    });
  });
});

describe("through a gateway", () => {
  let outside;
  const behindGateway = async (client = user, fields = open) => {
    const gateway = { external_gateway_info: { network_id: outside.network_id } };
    const { router, subnets } = await routerOver(client, ["10.0.0.0/24"], gateway);
    return { router, subnet: subnets[0], port: await portOn(client, subnets[0], fields) };
  };
  const float = (client, fields = {}) =>
    client.create("floatingips", { floating_network_id: outside.network_id, ...fields });
  const told = ({ hops }) => hops.map((hop) => hop.text).join("\n");

  beforeAll(async () => {
    outside = await outsideSubnet(admin, {
      "provider:network_type": "flat",
      "provider:physical_network": "public",
    });
  });

  it("leaves by the default route, from the gateway's address or the port's floating IP", async () => {
    const { router, port } = await behindGateway();
    const masked = await trace(port, "192.0.2.1");
    expect(masked).toMatchObject(ended("leaves", outside.gateway_ip));
    expect(told(masked)).toContain(
      `source to ${router.external_gateway_info.external_fixed_ips[0].ip_address} by SNAT`,
    );
    const external_gateway_info = { network_id: outside.network_id, enable_snat: false };
    await admin.update("routers", router.id, { external_gateway_info });
    expect(told(await trace(port, "192.0.2.1"))).toContain("needs a route back");
    const { floating_ip_address } = await float(user, { port_id: port.id });
    expect(told(await trace(port, "192.0.2.1"))).toContain(`source to ${floating_ip_address}`);
    expect(told(await trace(port, "192.0.2.1", { ignore_status: false }))).toContain(
      "no running gateway chassis",
    );
  });

  it("reaches a floating IP from another router, from its own, and from its own port", async () => {
    const [there, here] = [await behindGateway(), await behindGateway()];
    const { id, floating_ip_address } = await float(user);
    expect(await trace(here.port, floating_ip_address)).toMatchObject(
      ended("stopped", "associated with no port"),
    );
    await user.update("floatingips", id, { port_id: there.port.id });
    for (const from of [here.port, await portOn(user, there.subnet, open), there.port]) {
      const found = await trace(from, floating_ip_address, { port: 22 });
      expect(found).toMatchObject({ verdict: "reaches", destination_port_id: there.port.id });
    }
  });

  it("maps a forwarding's ports, from outside and inside, and stops all others", async () => {
    const [there, here] = [await behindGateway(), await behindGateway()];
    const { id, floating_ip_address } = await float(user);
    await user.create(`floatingips/${id}/port_forwardings`, {
      ...{ protocol: "udp", external_port_range: "5000:5009", internal_port_range: "6000:6009" },
      ...{ internal_port_id: there.port.id, internal_ip_address: addressOf(there.port) },
    });
    for (const from of [here.port, await portOn(user, there.subnet, open)]) {
      const found = await trace(from, floating_ip_address, { protocol: "udp", port: 5003 });
      expect(found).toMatchObject(ended("reaches", `to ${addressOf(there.port)}:6003`));
    }
    for (const query of [{ protocol: "udp", port: 5010 }, { port: 5003 }, {}])
      expect(await trace(here.port, floating_ip_address, query)).toMatchObject(
        ended("stopped", "no port forwarding"),
      );
  });

  it("tells a member the same of another project's floating IP as of a free address", async () => {
    const other = await networkUser(rackwire);
    const theirs = await float(other, { port_id: (await behindGateway(other, {})).port.id });
    const { port } = await behindGateway();
    const { id, floating_ip_address: free } = await float(other);
    await other.remove("floatingips", id);
    const about = async (address) => masking(address, await trace(port, address));
    expect(await about(theirs.floating_ip_address)).toBe(await about(free));
    expect(await trace(port, theirs.floating_ip_address, {}, admin)).toMatchObject(
      ended("stopped", "no ingress rule"),
    );
  });
});

describe("ports that are bound", () => {
  const status = { ignore_status: false };

  async function machineOn(subnet, fields = {}) {
    const node = await rackwire.enrol({ network_interface: "flat" });
    await rackwire.ok("POST", "/v1/ports", { node_uuid: node.uuid, address: newMac() });
    const port = await portOn(admin, subnet, { security_groups: [], ...fields });
    await vifClient(rackwire).attach(node, port);
    return port;
  }

  it("applies no group to a machine, and says why a port is down", async () => {
    const subnet = await subnetOf(admin, "10.0.0.0/24", {}, (await vlan(admin)).id);
    const from = await machineOn(subnet);
    const unfiltered = { port_security_enabled: false };
    for (const [to, ending] of [
      [await machineOn(subnet), ended("reaches")],
      [await machineOn(subnet, { admin_state_up: false }), ended("unknown", "may still carry it")],
      [
        await portOn(admin, subnet, { "binding:vnic_type": "baremetal" }),
        ended("stopped", "not bound to a bare"),
      ],
      [
        await portOn(admin, subnet, { ...unfiltered, "binding:host_id": "gone" }),
        ended("stopped", 'host "gone" failed'),
      ],
    ])
      expect(await trace(from, to, status, admin)).toMatchObject(ending);
  });

  it("stops at a machine on a tunnelled network, even when status is ignored", async () => {
    const { subnet, from } = await neighbours();
    const to = await portOn(user, subnet, { "binding:vnic_type": "baremetal" });
    expect(await trace(from, to)).toMatchObject(ended("stopped", "no flat or VLAN segment"));
  });
});

describe("what a member cannot see", () => {
  it("on a shared network looks like a free address", async () => {
    const subnet = await subnetOf(
      admin,
      "10.0.0.0/24",
      NARROW_POOL,
      (await admin.create("networks", { shared: true })).id,
    );
    const [mine, theirs] = [await portOn(user, subnet, open), await portOn(admin, subnet)];
    const about = async (address) => masking(address, await trace(mine, address));
    expect(await trace(mine, theirs)).toMatchObject(ended("unknown"));
    expect(await about(addressOf(theirs))).toBe(await about("10.0.0.250"));
    await expect(trace(theirs, mine)).rejects.toThrow("404");
  });

  it("of a subnet is not shown, even if its own port or router is on it", async () => {
    const hidden = await subnetOf(admin, "10.66.0.0/22");
    const { router, subnets } = await routerOver(user, ["10.1.0.0/24"]);
    await admin.ok(...join(router, { subnet_id: hidden.id }));
    for (const from of [
      await portOn(user, subnets[0], open),
      await portOn(admin, hidden, { project_id: user.project }),
    ]) {
      const found = await trace(from, "10.66.3.255");
      expect(found).toMatchObject(ended("unknown", "a subnet that you cannot see"));
      expect(JSON.stringify(found)).not.toContain("/22");
    }
  });

  it("of a port's groups decides nothing", async () => {
    const { from, to } = await neighbours();
    const secret = await openGroup(admin);
    await admin.update("ports", to.id, { security_groups: [secret.id] });
    const found = await trace(from, to);
    expect(found).toMatchObject(ended("unknown", "cannot fully see"));
    expect(JSON.stringify(found)).not.toContain(secret.id);
    expect(await trace(from, to, {}, admin)).toMatchObject(ended("reaches"));
  });

  it("of a shared group's members decides nothing", async () => {
    const { group, from, to } = await neighbours();
    const shared = await admin.create("security-groups");
    await admin.create("rbac-policies", {
      ...{ object_type: "security_group", object_id: shared.id },
      ...{ action: "access_as_shared", target_tenant: user.project },
    });
    await allow(user, group, { remote_group_id: shared.id });
    expect(await trace(from, to)).toMatchObject(ended("unknown"));
    expect(await trace(from, to, {}, admin)).toMatchObject(ended("stopped"));
  });
});

it("refuses a question that makes no sense", async () => {
  const { from } = await neighbours();
  for (const [destination, query, reason] of [
    ["10.0.0", {}, "IPv4 or IPv6"],
    ["224.0.0.1", {}, "unicast"],
    ["fe80::1", {}, "unicast"],
    ["fd00::1", {}, "no IPv6 address"],
    ["10.0.0.5", { source: "fd00::1" }, "one IP version"],
    ["10.0.0.5", { port: 65536 }, "1 to 65535"],
    ["10.0.0.5", { port: 80, protocol: "icmp" }, "no ports"],
    ["10.0.0.5", { protocol: "udp" }, "needs a port"],
    ["10.0.0.5", { protocol: "gre" }, "protocol"],
    ["10.0.0.5", { ttl: 1 }, "Unexpected"],
  ])
    await expect(trace(from, destination, query)).rejects.toThrow(new RegExp(`400 .*${reason}`));
});

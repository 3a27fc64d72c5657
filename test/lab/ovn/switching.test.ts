/** One network at a time, over two chassis, with real packets. Needs root. */
import { describe, expect, it } from "vitest";
import { subnetOf } from "../../support/routing.ts";
import { addressOf, allow, NARROW_POOL, openGroup, portOn } from "../../support/trace.ts";
import { PING, useCloud, WEB } from "./cloud.ts";
import { until } from "./processes.ts";

const cloud = useCloud({ hv1: { zones: ["east"] }, hv2: { gateway: false } }, ["--dns-domain", "lab.test."]);
const at = (ip_address) => ({ fixed_ips: [{ ip_address }] });

/** A new project's network, with a client on one chassis and a server on the other. */
async function pair(serverFields = async () => ({})) {
  const tenant = await cloud.tenant();
  const subnet = await subnetOf(tenant, "10.0.0.0/24", NARROW_POOL);
  const open = await openGroup(tenant);
  const [client, server] = await Promise.all([
    cloud.boot(tenant, "client", subnet, "hv1", { security_groups: [open.id], ...at("10.0.0.11") }),
    cloud.boot(tenant, "server", subnet, "hv2", {
      security_groups: [open.id],
      ...at("10.0.0.12"),
      ...(await serverFields(tenant)),
    }),
  ]);
  return { tenant, subnet, open, client, server };
}

async function pairWithGroup(fields = {}) {
  let group;
  const made = await pair(async (tenant) => {
    group = await tenant.create("security-groups", fields);
    return { security_groups: [group.id] };
  });
  return { ...made, group };
}

describe.concurrent("a network", () => {
  it("leases a port its address, with the subnet's options and its own, and answers its name", async () => {
    const tenant = await cloud.tenant();
    const subnet = await subnetOf(tenant, "10.0.0.0/24", {
      ...NARROW_POOL,
      dns_nameservers: ["10.0.0.53"],
      host_routes: [{ destination: "10.7.0.0/16", nexthop: "10.0.0.7" }],
    });
    const [guest] = await Promise.all([
      cloud.boot(tenant, "guest", subnet, "hv1", {
        extra_dhcp_opts: [{ opt_name: "ntp-server", opt_value: "10.0.0.123" }],
      }),
      cloud.boot(tenant, "resolver", subnet, "hv2", at("10.0.0.53")),
    ]);
    expect(await guest.lease("ntpsrv")).toMatchObject({
      ...{ ip: guest.address, mask: "24", router: "10.0.0.1", mtu: "1442" },
      ...{
        dns: "10.0.0.53",
        ntpsrv: "10.0.0.123",
        staticroutes: expect.stringContaining("10.7.0.0/16 10.0.0.7"),
      },
    });
    // The resolver's guest serves no DNS: the answer is OVN's.
    await portOn(tenant, subnet, { dns_name: "printer", device_id: "printer", ...at("10.0.0.99") });
    const lookUp = () =>
      guest.namespace.run("busybox", "nslookup", "-type=a", "-timeout=1", "printer.lab.test", "10.0.0.53");
    expect(await until("the name is known", lookUp)).toContain("Address: 10.0.0.99");
  });

  it("keeps two projects with the same CIDR apart", async () => {
    const [ours, theirs] = await Promise.all([pair(), pair(() => at("10.0.0.13"))]);
    await cloud.passes(ours.client, "10.0.0.12");
    await cloud.passes(theirs.client, "10.0.0.13");
    await Promise.all([
      cloud.isStopped(ours.client, "10.0.0.13", "no port with the address"),
      cloud.isStopped(theirs.client, "10.0.0.12", "no port with the address"),
    ]);
  });

  it("stops carrying a port's packets while it is disabled", async () => {
    const { tenant, client, server } = await pair();
    await cloud.passes(client, server.address);
    await tenant.update("ports", server.port.id, { admin_state_up: false });
    await cloud.isStopped(client, server.address, "admin_state_up");
    await tenant.update("ports", server.port.id, { admin_state_up: true });
    await cloud.becomes(server.port, "ACTIVE");
    await cloud.passes(client, server.address);
  });

  it("is reached through a trunk by its VLAN, and only by that", async () => {
    const { tenant, subnet, open, server } = await pair();
    const fields = { security_groups: [open.id] };
    const parent = await portOn(tenant, await subnetOf(tenant, "10.1.0.0/24"), { name: "parent", ...fields });
    const port = await portOn(tenant, subnet, { name: "subport", ...fields });
    const sub_ports = [{ port_id: port.id, segmentation_type: "vlan", segmentation_id: 100 }];
    const trunk = await tenant.create("trunks", { port_id: parent.id, sub_ports });
    await cloud.bind(parent, "hv1");

    // A bridge of its own tags for the guest, since not every kernel has VLAN devices.
    const { hv1 } = cloud.hosts;
    const guest = await cloud.guest("tagged", { owner: tenant, port });
    await hv1.plug(parent, hv1.namespace, "trunk");
    await hv1.namespace.cable("access", guest.namespace, "eth0", port.mac_address);
    await hv1.addBridge("br-guest", "trunk");
    await hv1.vsctl("add-port", "br-guest", "access", "tag=100");
    await cloud.becomes(port, "ACTIVE");
    await until(
      "the trunk is ACTIVE",
      async () => (await tenant.get(`trunks/${trunk.id}`)).status === "ACTIVE",
    );
    expect(await guest.lease()).toMatchObject({ ip: addressOf(port) });
    await cloud.passes(guest, server.address);

    await hv1.vsctl("set", "Port", "access", "tag=101");
    await until("another VLAN gets no answer", async () => !(await guest.call("tcp", server.address, WEB)));
    await hv1.vsctl("set", "Port", "access", "tag=100");
    await cloud.passes(guest, server.address);
    await tenant.ok("PUT", `trunks/${trunk.id}/remove_subports`, { sub_ports: [{ port_id: port.id }] });
    await cloud.becomes(port, "DOWN");
    await cloud.isStopped(guest, server.address, "is DOWN");
  });
});

describe.concurrent("a security group", () => {
  it("opens a port with a rule, and closes it when the rule goes", async () => {
    const { tenant, group, client, server } = await pairWithGroup();
    await cloud.isStopped(client, server.address, "no ingress rule");
    const rule = await allow(tenant, group, { protocol: "tcp", port_range_min: 80, port_range_max: 80 });
    await cloud.passes(client, server.address, [WEB]);
    await cloud.isStopped(client, server.address, "no ingress rule", [
      PING,
      { ...WEB, port: 81 },
      { ...WEB, protocol: "udp" },
    ]);
    await tenant.remove("security-group-rules", rule.id);
    await cloud.isStopped(client, server.address, "no ingress rule", [WEB]);

    await cloud.passes(server, client.address);
    for (const { id } of group.security_group_rules) await tenant.remove("security-group-rules", id);
    await cloud.isStopped(server, client.address, "no egress rule");
  });

  it("follows the members of a remote group, and the addresses of an address group", async () => {
    const { tenant, open, group, client, server } = await pairWithGroup();
    const friends = await tenant.create("security-groups");
    const listed = await tenant.create("address-groups", { addresses: ["10.0.0.200/32"] });
    await allow(tenant, group, { remote_group_id: friends.id });
    await allow(tenant, group, { remote_address_group_id: listed.id });
    await tenant.update("ports", client.port.id, { security_groups: [open.id, friends.id] });
    await cloud.passes(client, server.address);
    await tenant.update("ports", client.port.id, { security_groups: [open.id] });
    await cloud.isStopped(client, server.address, "no ingress rule");
    await tenant.ok("PUT", `address-groups/${listed.id}/add_addresses`, { addresses: ["10.0.0.8/29"] });
    await cloud.passes(client, server.address);
  });

  it("lets a reply in only by a rule, if it is stateless", async () => {
    const { tenant, group, client, server } = await pairWithGroup({ stateful: false });
    await cloud.isStopped(server, client.address, "The reply: ");
    await allow(tenant, group, { protocol: "tcp", port_range_min: 1024, port_range_max: 65535 });
    await allow(tenant, group, { protocol: "icmp", port_range_min: 0 });
    await cloud.passes(server, client.address);
    await cloud.isStopped(client, server.address, "no ingress rule");
  });
});

describe.concurrent("port security", () => {
  it("drops a spoofed address, and passes it as an allowed pair or once it is off", async () => {
    const { tenant, client, server } = await pair();
    const from = (source) => [PING, WEB].map((packet) => ({ ...packet, source }));
    await client.namespace.ip("address add 10.0.0.77/24 dev eth0", "address add 10.0.0.78/24 dev eth0");
    await cloud.passes(client, server.address);
    await cloud.isStopped(client, server.address, "port security", from("10.0.0.77"));
    await tenant.update("ports", client.port.id, { allowed_address_pairs: [{ ip_address: "10.0.0.77" }] });
    expect(await cloud.passes(client, server.address, from("10.0.0.77"))).toMatchObject({
      peer: "10.0.0.77",
    });
    await cloud.isStopped(client, server.address, "port security", from("10.0.0.78"));
    await tenant.update("ports", client.port.id, {
      port_security_enabled: false,
      security_groups: [],
      allowed_address_pairs: [],
    });
    await cloud.passes(client, server.address, from("10.0.0.78"));
  });
});

describe.concurrent("what OVN reports", () => {
  it("makes chassis agents, and their zones availability zones", async () => {
    const agents = (await cloud.admin.get("agents")).map(({ host, agent_type }) => `${host}: ${agent_type}`);
    expect(agents.sort()).toEqual(["hv1: OVN Controller Gateway agent", "hv2: OVN Controller agent"]);
    expect(await cloud.admin.get("availability_zones")).toContainEqual(
      expect.objectContaining({ name: "east" }),
    );
  });

  it("makes a port ACTIVE while it is plugged in", async () => {
    const { client, server } = await pair();
    expect(await cloud.admin.get(`ports/${server.port.id}`)).toMatchObject({
      status: "ACTIVE",
      "binding:vif_type": "ovs",
    });
    await cloud.passes(client, server.address);
    await cloud.hosts.hv2.unplug(server.port);
    await cloud.becomes(server.port, "DOWN");
    await cloud.isStopped(client, server.address, "is DOWN");
  });
});

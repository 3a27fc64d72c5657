/** The rows that the comparison with Neutron does not reach, or that are not Neutron's on purpose. */
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ovnTables } from "../../../../../src/bridges/protocol/ovn-tables.ts";
import { networkUser } from "../../../../support/network.ts";
import { useRackwire } from "../../../../support/rackwire.ts";
import { outsideSubnet, routedSubnet, subnetOf } from "../../../../support/routing.ts";
import { attachOvn, bridgeWith, chassis, Follower } from "./follower.ts";

const rackwire = useRackwire(["--no-demo", "--dns-domain", "example.org."]);
const CHASSIS = [chassis("a"), chassis("b"), chassis("c", "")];
const SETTINGS = "/rackwire/v1/settings";
let admin;
let follower;
let observe;
let subnet;
let outside;
beforeAll(async () => {
  admin = await networkUser(rackwire, ["admin", "service"]);
  const auth = await bridgeWith(rackwire, "follower");
  follower = new Follower(rackwire, auth);
  observe = await attachOvn(rackwire, auth);
  await observe({ chassis: CHASSIS });
  subnet = await subnetOf(admin, "10.0.0.0/24");
  outside = await outsideSubnet(admin, {
    "provider:network_type": "flat",
    "provider:physical_network": "public",
  });
});

const newPort = (fields = {}) => admin.create("ports", { network_id: subnet.network_id, ...fields });
const switchPort = async ({ id }) => (await follower.rows(`port:${id}`, "Logical_Switch_Port"))[0];
const withOptions = (options, fields = {}) =>
  newPort({
    extra_dhcp_opts: Object.entries(options).map(([opt_name, opt_value]) => ({ opt_name, opt_value })),
    ...fields,
  });
const optionsOf = async (unit) => (await follower.rows(unit, "DHCP_Options"))[0]?.options;

async function set(settings) {
  await rackwire.ok("PATCH", SETTINGS, settings);
  onTestFinished(() =>
    rackwire.ok("PATCH", SETTINGS, Object.fromEntries(Object.keys(settings).map((name) => [name, null]))),
  );
}

describe("a port", () => {
  it("keeps its subnet's options in place of one that OVN could not read, and loses one that is blank", async () => {
    const port = await withOptions({
      mtu: "1); drop;",
      "dns-server": "192.0.2.9",
      router: "",
      "tag:ipxe,67": "x",
    });
    const { router: _, ...shared } = await optionsOf(`subnet:${subnet.id}`);
    expect(await optionsOf(`port:${port.id}`)).toEqual({ ...shared, dns_server: "192.0.2.9" });
  });

  it("asks for one chassis, whatever its host is called", async () => {
    const port = await newPort({ "binding:host_id": "a,b" });
    expect((await switchPort(port)).options).toEqual({ "requested-chassis": "a_b" });
  });

  it("asks for both chassis while it has an inactive binding", async () => {
    const port = await newPort({ "binding:host_id": "a", device_owner: "compute:nova" });
    await admin.create(`ports/${port.id}/bindings`, { host: "c" });
    expect((await switchPort(port)).options).toEqual({
      "requested-chassis": "a,c",
      "activation-strategy": "rarp",
    });
    await admin.remove(`ports/${port.id}/bindings`, "c");
    expect((await switchPort(port)).options).toEqual({ "requested-chassis": "a" });
  });

  it("is virtual while another lists its address, unless it is bound", async () => {
    const [free, bound] = [await newPort(), await newPort({ "binding:host_id": "a" })];
    const pairs = [free, bound].map(({ fixed_ips: [{ ip_address }] }) => ({ ip_address }));
    const parent = await newPort({ allowed_address_pairs: pairs });
    expect(await switchPort(free)).toMatchObject({
      type: "virtual",
      options: { "virtual-parents": parent.id },
    });
    expect((await switchPort(bound)).type).toBe("");
    await admin.remove("ports", parent.id);
    expect((await switchPort(free)).type).toBe("");
  });

  it("is not made virtual by a pair on another network with the same addresses", async () => {
    const [port, { network_id }] = [await newPort(), await subnetOf(admin, subnet.cidr)];
    await newPort({ network_id, allowed_address_pairs: [{ ip_address: port.fixed_ips[0].ip_address }] });
    await admin.update("ports", port.id, { name: "again" });
    expect((await switchPort(port)).type).toBe("");
  });

  it("of bare metal has chassis of its own where some are set aside, until a router's take over", async () => {
    await observe({ chassis: [...CHASSIS, chassis("d", "enable-chassis-as-extport-host")] });
    onTestFinished(() => observe({ chassis: CHASSIS }));
    const { id: subnet_id, network_id } = await subnetOf(admin, "10.1.0.0/24");
    const { id } = await newPort({ network_id, "binding:vnic_type": "baremetal" });
    const groupOf = () => follower.units.get(`port:${id}`).rows[0].references.ha_chassis_group[0].key;
    expect(await follower.rows(`port:${id}`, "HA_Chassis")).toEqual([
      { chassis_name: "d", priority: 32_767 },
    ]);
    expect(groupOf()).toBe(`neutron-extport-${id}`);

    const router = await admin.create("routers", {
      external_gateway_info: { network_id: outside.network_id },
    });
    await admin.ok("PUT", `routers/${router.id}/add_router_interface`, { subnet_id });
    const carriers = await follower.rows(`router:${router.id}`, "HA_Chassis");
    expect(carriers.map(({ priority }) => priority)).toEqual([2, 1]);
    expect(await follower.rows(`network:${network_id}`, "HA_Chassis")).toEqual(carriers);
    expect(groupOf()).toBe(`neutron-${network_id}`);
  });
});

describe("the settings", () => {
  it("reach every subnet's options", async () => {
    await set({
      ovn_dhcp_default_lease_time: 600,
      ovn_dns_servers: ["2001:db8::53", "192.0.2.1"],
      ovn_dhcp4_global_options: { ntp_server: "192.0.2.2;192.0.2.3", wpad: "http://proxy.test/" },
    });
    expect(await optionsOf(`subnet:${subnet.id}`)).toMatchObject({
      lease_time: "600",
      dns_server: "{192.0.2.1}",
      ntp_server: "{192.0.2.2, 192.0.2.3}",
      wpad: '"http://proxy.test/"',
    });
  });

  it.each([{ ntp_server: "soon" }, { router: "192.0.2.1" }, { unknown: "1" }])(
    "refuse the global option %j",
    async (options) => {
      expect((await rackwire.request("PATCH", SETTINGS, { ovn_dhcp4_global_options: options })).status).toBe(
        400,
      );
    },
  );

  it("can leave bare metal's DHCP to another server", async () => {
    const port = await withOptions({ "tag:ipxe,67": "x" }, { "binding:vnic_type": "baremetal" });
    expect(await optionsOf(`port:${port.id}`)).toMatchObject({ bootfile_name: '"x"' });
    await set({ ovn_disable_dhcp_for_baremetal_ports: true });
    expect(await optionsOf(`port:${port.id}`)).toBeUndefined();
    expect(follower.units.get(`port:${port.id}`).rows[0].references.dhcpv4_options).toEqual([]);
  });

  it("can keep SNAT to a router's own subnets, and let a floating IP leave from its port's chassis once that is up", async () => {
    await set({ ovn_router_indirect_snat: false, ovn_enable_distributed_floating_ip: true });
    const { router, newPort } = await routedSubnet(admin, outside, "10.2.0.0/24");
    expect(await follower.rows(`router:${router.id}`, "NAT")).toMatchObject([{ logical_ip: "10.2.0.0/24" }]);

    const port = await newPort({ "binding:host_id": "c" });
    const { id } = await admin.create("floatingips", {
      floating_network_id: outside.network_id,
      port_id: port.id,
    });
    expect((await follower.rows(`floatingip:${id}`, "NAT"))[0].external_mac).toEqual([]);
    await observe({ ports: [{ id: port.id, up: true }] });
    const [{ mac_address }] = await admin.get(`ports?device_id=${id}`);
    expect((await follower.rows(`floatingip:${id}`, "NAT"))[0].external_mac).toBe(mac_address);
  });
});

it("two rules with one match have one ACL, which outlives either", async () => {
  const { id: security_group_id } = await admin.create("security-groups");
  const rule = (remote_ip_prefix) =>
    admin.create("security-group-rules", { security_group_id, direction: "ingress", remote_ip_prefix });
  const owners = async () =>
    (await follower.rows(`security_group:${security_group_id}`, "ACL"))
      .filter(({ direction }) => direction === "to-lport")
      .map(({ external_ids }) => external_ids["neutron:security_group_rule_id"]);
  const [first, second] = [await rule("192.0.2.1/24"), await rule("192.0.2.2/24")];
  expect(await owners()).toEqual([first.id]);
  await admin.remove("security-group-rules", first.id);
  expect(await owners()).toEqual([second.id]);
});

it("every wanted row counts as Rackwire's own, so that it goes once it is no longer wanted", async () => {
  await admin.create("log/logs", { resource_type: "security_group" });
  await follower.catchUp();
  const rows = [...follower.units.values()].flatMap((unit) => unit.rows);
  expect(rows.filter(({ table, columns }) => !ovnTables[table].isOurs(columns))).toEqual([]);
});

it("a DHCPv6 boot file is kept from an OVN that does not know it", () => {
  const row = (cidr) => ({ cidr, options: { server_id: "x", bootfile_name: '"a"' } });
  const { fitTo } = ovnTables.DHCP_Options;
  expect(fitTo("7.0.0", row("2001:db8::/64")).options).toEqual({ server_id: "x" });
  expect(fitTo("7.18.0", row("2001:db8::/64"))).toEqual(row("2001:db8::/64"));
  expect(fitTo("7.0.0", row("10.0.0.0/24"))).toEqual(row("10.0.0.0/24"));
});

/** The `flat` and `neutron` network interfaces, on simulated machines and with a real switch hook. */
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { networkData } from "../../src/baremetal/nodes/network-data-schema.ts";
import { networkAdmin } from "../support/network.ts";
import { until, useSite } from "../support/site.ts";
import { link, newMac, vifClient, vlan } from "../support/vifs.ts";

const site = useSite({
  size: 15,
  settings: { provisioning_network: "deploy", cleaning_network: "clean", default_network_interface: "flat" },
});
const { rackwire } = site;
const { attach, detach, list } = vifClient(rackwire);
const folder = mkdtempSync(join(tmpdir(), "switch-"));
/** Fails for input that has the text of the file `refuse`. */
const HOOK = `cd "$0"; read -r line
  if [ -e refuse ] && echo "$line" | grep -qFf refuse; then echo "the switch is down" >&2; exit 1; fi
  echo "$line" >>calls`;
const refuse = (text) => writeFileSync(join(folder, "refuse"), text);
const mend = () => rmSync(join(folder, "refuse"), { force: true });
let admin;
const nets = {};

beforeAll(async () => {
  site.bridge.config.switches = { hook: ["/bin/sh", "-c", HOOK, folder] };
  await site.allow({});
  admin = await networkAdmin(rackwire);
  for (const [index, name] of ["deploy", "clean", "tenant"].entries()) {
    const subnet = { cidr: `10.${index}.0.0/24`, dns_nameservers: ["10.9.9.9"] };
    nets[name] = await vlan(admin, { name, "provider:segmentation_id": 100 + index }, subnet);
  }
});
afterEach(mend);
afterAll(() => rmSync(folder, { recursive: true }));

function calls({ uuid }) {
  const file = join(folder, "calls");
  const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line)).filter(({ node_uuid }) => node_uuid === uuid);
}
const moves = (machine) => calls(machine).map((call) => `${call.action} ${call.segmentation_id}`);
const agentPorts = ({ uuid }) => admin.get(`ports?device_id=${uuid}`);
const shown = ({ id }) => admin.get(`ports/${id}`);
const newVif = (network = nets.tenant) => admin.create("ports", { network_id: network.id });
const options = (port) =>
  Object.fromEntries(port.extra_dhcp_opts.map((each) => [each.opt_name, each.opt_value]));
const portOf = async ({ mac }) => (await rackwire.ok("GET", `/v1/ports/detail?address=${mac}`)).ports[0];
const driveData = async (machine) =>
  JSON.parse(/\{"links":[^\0]*/.exec((await until(() => machine.booted)).configDrive.toString())[0]);

async function manageable(network_interface, fields = { automated_clean: false }) {
  const machine = await site.prepare([], { network_interface, ...fields });
  const cabling = [{ op: "add", path: "/local_link_connection", value: link(machine.name) }];
  await rackwire.ok("PATCH", `/v1/ports/${(await portOf(machine)).uuid}`, cabling);
  return machine;
}

async function available(network_interface, fields = undefined) {
  const machine = await manageable(network_interface, fields);
  expect((await rackwire.provision(machine.name, "provide")).last_error).toBeNull();
  const vif = await newVif();
  await attach(machine, vif);
  return { machine, vif };
}

/** Starts a deployment whose agent does not come. */
async function stall(machine) {
  machine.fault = "no-boot";
  await site.begin(machine, "active");
  await until(async () => (await site.node(machine)).provision_state === "wait call-back");
}

describe("neutron", () => {
  test("moves the switch port from network to network, and leaves no port behind", async () => {
    const { machine, vif } = await available("neutron", {});
    expect(await rackwire.provision(machine.name, "active")).toMatchObject({ last_error: null });
    expect(await shown(vif)).toMatchObject({
      mac_address: machine.mac,
      status: "ACTIVE",
      extra_dhcp_opts: [],
    });
    expect(calls(machine).at(-1)).toEqual({
      action: "bind",
      node_uuid: machine.uuid,
      port_id: vif.id,
      network_id: nets.tenant.id,
      mac_address: machine.mac,
      mtu: 1500,
      network_type: "vlan",
      physical_network: "public",
      segmentation_id: 102,
      tag: null,
      local_link_information: [link(machine.name)],
      local_group_information: null,
    });
    expect(await admin.refusal("DELETE", `ports/${vif.id}`)).toEqual([409, "PortInUse"]);

    expect(await rackwire.provision(machine.name, "deleted")).toMatchObject({ provision_state: "available" });
    expect(moves(machine)).toEqual([101, 100, 102, 101].flatMap((id) => [`bind ${id}`, `unbind ${id}`]));
    expect(await agentPorts(machine)).toEqual([]);
    expect((await portOf(machine)).internal_info).toEqual({});
    await admin.remove("ports", vif.id);
  });

  test("keeps the tenant's port unbound while the agent runs, and an abort after a crash removes the agent's", async () => {
    const { machine, vif } = await available("neutron");
    await stall(machine);
    const [own, ...others] = await agentPorts(machine);
    expect(others).toEqual([]);
    expect(own).toMatchObject({ network_id: nets.deploy.id, mac_address: machine.mac, status: "ACTIVE" });
    expect(options(own)).toEqual({ "tag:ipxe,67": `${site.bootUrl}/boot.ipxe` });
    expect((await portOf(machine)).internal_info.provisioning_vif_port_id).toBe(own.id);
    expect((await shown(vif))["binding:vif_type"]).toBe("unbound");

    await rackwire.kill();
    await rackwire.start();
    await until(async () => (await rackwire.ok("GET", "/v1/conductors")).conductors[0].alive);
    await rackwire.provision(machine.name, "abort");
    expect(await agentPorts(machine)).toEqual([]);
    expect(moves(machine)).toEqual(["bind 100", "unbind 100"]);
  });

  test("a hook that fails fails the work with its own words, and what it may have done is undone", async () => {
    const { machine } = await available("neutron");
    refuse('"action":"bind"');
    expect(await rackwire.provision(machine.name, "active")).toMatchObject({
      provision_state: "deploy failed",
      power_state: "power off",
      last_error: expect.stringContaining("the switch is down"),
    });
    expect(await agentPorts(machine)).toEqual([]);
    expect(moves(machine)).toEqual(["unbind 100"]);
  });

  test("on an active node the switch follows each attach and detach, or the request fails", async () => {
    const { machine, vif } = await available("neutron");
    await rackwire.provision(machine.name, "active");
    const failure = { status: 502, error: expect.stringContaining("the switch is down") };

    refuse('"action":"unbind"');
    expect(await detach(machine, vif)).toMatchObject(failure);
    expect(await admin.refusal("DELETE", `ports/${vif.id}`)).toEqual([409, "PortInUse"]);
    const renumbered = { network: { "provider:segmentation_id": 900 } };
    expect((await admin.request("PUT", `networks/${nets.tenant.id}`, renumbered)).error).toContain(vif.id);
    refuse('"action":"bind"');
    expect((await detach(machine, vif)).status).toBe(204);

    expect(await attach(machine, vif)).toMatchObject(failure);
    expect((await site.node(machine)).last_error).toEqual(failure.error);
    expect(await list(machine)).toEqual([]);
    expect((await shown(vif))["binding:vif_type"]).toBe("unbound");
    mend();
    expect((await attach(machine, vif)).status).toBe(204);
    expect(moves(machine).slice(2)).toEqual(["bind 102", "unbind 102", "unbind 102", "bind 102"]);

    await rackwire.ok("PUT", `/v1/nodes/${machine.name}/maintenance`, {});
    await rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
    await until(() => moves(machine).at(-1) === "unbind 102");
  });

  test("a rescue goes through its own network, and a service step gives the switch a new subport", async () => {
    const { machine, vif } = await available("neutron", {
      automated_clean: false,
      rescue_interface: "agent",
    });
    await detach(machine, vif);
    const trunk = await admin.create("trunks", { port_id: vif.id });
    await attach(machine, vif);
    await site.patch(machine, "/driver_info/rescuing_network", nets.clean.id);
    await rackwire.provision(machine.name, "active");
    const subport = await newVif(await vlan(admin, { "provider:segmentation_id": 300 }));
    const sub_ports = [{ port_id: subport.id, segmentation_type: "vlan", segmentation_id: 8 }];
    const before = calls(machine).length;
    const succeeds = async (...request) =>
      expect((await rackwire.provision(machine.name, ...request)).last_error).toBeNull();

    await succeeds("rescue", { rescue_password: "secret" });
    await succeeds("unrescue");
    await admin.ok("PUT", `trunks/${trunk.id}/add_subports`, { sub_ports });
    expect((await shown(subport)).status).toBe("DOWN");
    await succeeds("service", { service_steps: [{ interface: "network", step: "reattach_networking" }] });
    expect(moves(machine).slice(before)).toEqual([
      "unbind 102",
      "bind 101",
      "unbind 101",
      "bind 102",
      "bind 300",
    ]);
  });

  test("servicing with the agent goes through its own network, and an abort brings the tenant's back", async () => {
    const { machine, vif } = await available("neutron");
    await rackwire.provision(machine.name, "active");
    const request = { service_steps: [{ interface: "deploy", step: "burnin_cpu" }] };
    const before = calls(machine).length;
    expect(await rackwire.provision(machine.name, "service", request)).toMatchObject({
      last_error: expect.stringContaining("servicing_network is not set"),
      maintenance: false,
    });
    await site.patch(machine, "/driver_info/servicing_network", "clean");
    expect(await rackwire.provision(machine.name, "service", request)).toMatchObject({ last_error: null });

    machine.fault = "no-boot";
    await site.begin(machine, "service", request);
    await until(async () => (await site.node(machine)).provision_state === "service wait");
    expect((await portOf(machine)).internal_info.servicing_vif_port_id).toBe(
      (await agentPorts(machine))[0].id,
    );
    await rackwire.provision(machine.name, "abort");
    const round = ["unbind 102", "bind 101", "unbind 101", "bind 102"];
    expect(moves(machine).slice(before)).toEqual([...round, ...round]);
    expect(await agentPorts(machine)).toEqual([]);
    expect(await shown(vif)).toMatchObject({ status: "ACTIVE", mac_address: machine.mac });
  });

  test("an inspection goes through its own network", async () => {
    const machine = await manageable("neutron", { inspect_interface: "agent" });
    await expect(site.begin(machine, "inspect")).rejects.toThrow(/400 .*inspection_network is not set/);
    await site.patch(machine, "/driver_info/inspection_network", "deploy");
    await attach(machine, await newVif(nets.deploy));
    expect(await rackwire.provision(machine.name, "inspect")).toMatchObject({ last_error: null });
    expect(moves(machine)).toEqual(["bind 100", "unbind 100"]);
    expect(await agentPorts(machine)).toEqual([]);
    expect(await list(machine)).toHaveLength(1);
  });

  test("adoption leaves the switch alone, and undeploying then takes the tenant's network away", async () => {
    const machine = await manageable("neutron");
    await attach(machine, await newVif());
    expect(await rackwire.provision(machine.name, "adopt")).toMatchObject({ provision_state: "active" });
    expect(moves(machine)).toEqual([]);
    await rackwire.provision(machine.name, "deleted");
    expect(moves(machine)).toEqual(["unbind 102"]);
  });

  test("refuses a network that no cable carries, and a deployment with no VIF", async () => {
    const machine = await manageable("neutron");
    await rackwire.provision(machine.name, "provide");
    const tunnelled = await newVif(await admin.create("networks"));
    expect((await attach(machine, tunnelled)).error).toContain("no flat or VLAN segment");
    await expect(site.begin(machine, "active")).rejects.toThrow(/400 .*has no VIF/);
  });

  test("a bond with a trunk reaches the switch and the config drive", async () => {
    const machine = await manageable("neutron");
    const bond = { node_uuid: machine.uuid, address: machine.mac, mode: "4", properties: { miimon: 100 } };
    const { uuid: portgroup_uuid } = await rackwire.ok("POST", "/v1/portgroups", bond);
    const joining = [{ op: "add", path: "/portgroup_uuid", value: portgroup_uuid }];
    await rackwire.ok("PATCH", `/v1/ports/${(await portOf(machine)).uuid}`, joining);
    const second = { address: newMac(), pxe_enabled: false, local_link_connection: link("Eth2") };
    await rackwire.ok("POST", "/v1/ports", { node_uuid: machine.uuid, portgroup_uuid, ...second });
    const storage = await vlan(
      admin,
      { mtu: 1400, "provider:segmentation_id": 200 },
      {
        cidr: "10.5.0.0/22",
        gateway_ip: null,
        host_routes: [{ destination: "10.6.0.0/16", nexthop: "10.5.0.9" }],
      },
      { cidr: "fd00:5::/64", dns_nameservers: ["fd00:5::53"] },
    );
    const [vif, subport] = [await newVif(), await newVif(storage)];
    const sub_ports = [{ port_id: subport.id, segmentation_type: "vlan", segmentation_id: 7 }];
    await admin.create("trunks", { port_id: vif.id, sub_ports });
    await attach(machine, vif);
    await rackwire.provision(machine.name, "provide");
    await rackwire.provision(machine.name, "active", { configdrive: { user_data: "x" } });

    const links = [link(machine.name), link("Eth2")];
    expect(calls(machine).slice(-2)).toMatchObject([
      { segmentation_id: 102, tag: null, local_link_information: links },
      { segmentation_id: 200, tag: 7, local_group_information: { id: portgroup_uuid } },
    ]);
    const data = await driveData(machine);
    expect(v.safeParse(networkData, data).issues).toBeUndefined();
    expect(data.links).toMatchObject([
      { id: "iface0", type: "phy", ethernet_mac_address: machine.mac },
      { id: "iface1", type: "phy", ethernet_mac_address: second.address },
      {
        id: "iface2",
        type: "bond",
        bond_mode: "802.3ad",
        bond_miimon: 100,
        bond_links: ["iface0", "iface1"],
      },
      {
        id: "iface3",
        type: "vlan",
        vlan_link: "iface2",
        vlan_id: 7,
        vlan_mac_address: subport.mac_address,
        mtu: 1400,
      },
    ]);
    const [v4, v6] = subport.fixed_ips.map(({ ip_address }) => ip_address);
    const route = (network, netmask, gateway) => [{ network, netmask, gateway }];
    expect(data.networks).toMatchObject([
      {
        link: "iface2",
        type: "ipv4",
        netmask: "255.255.255.0",
        routes: route("0.0.0.0", "0.0.0.0", "10.2.0.1"),
      },
      {
        link: "iface3",
        ip_address: v4,
        netmask: "255.255.252.0",
        routes: route("10.6.0.0", "255.255.0.0", "10.5.0.9"),
      },
      {
        link: "iface3",
        type: "ipv6",
        ip_address: v6,
        netmask: "ffff:ffff:ffff:ffff::",
        routes: route("::", "::", "fd00:5::"),
      },
    ]);
    expect(data.services.map(({ address }) => address)).toEqual(["10.9.9.9", "fd00:5::53"]);
  });
});

describe("flat", () => {
  test("is the default once a setting says so", async () => {
    const { uuid, network_interface } = await rackwire.enrol({ driver: "redfish" });
    expect(network_interface).toBe("flat");
    const patch = (operation) =>
      rackwire.ok("PATCH", `/v1/nodes/${uuid}`, [{ path: "/network_interface", ...operation }]);
    expect((await patch({ op: "add", value: "noop" })).network_interface).toBe("noop");
    expect((await patch({ op: "remove" })).network_interface).toBe("flat");
    expect((await rackwire.ok("GET", "/v1/drivers/redfish")).default_network_interface).toBe("flat");
  });

  test("boots the agent on the tenant's port, whose boot options go afterwards, and runs no hook", async () => {
    const { machine, vif } = await available("flat", {});
    await admin.update("ports", vif.id, { extra_dhcp_opts: [{ opt_name: "mtu", opt_value: "1400" }] });
    await stall(machine);
    expect(await agentPorts(machine)).toEqual([]);
    expect(options(await shown(vif))).toEqual({ mtu: "1400", "tag:ipxe,67": `${site.bootUrl}/boot.ipxe` });
    await rackwire.provision(machine.name, "abort");
    expect(options(await shown(vif))).toEqual({ mtu: "1400" });

    machine.fault = undefined;
    await rackwire.provision(machine.name, "active", { configdrive: { user_data: "x" } });
    const port = await shown(vif);
    expect(port).toMatchObject({ mac_address: machine.mac, status: "ACTIVE" });
    expect(options(port)).toEqual({ mtu: "1400" });
    expect(await driveData(machine)).toMatchObject({
      links: [{ type: "phy", ethernet_mac_address: machine.mac, vif_id: vif.id, mtu: 1500 }],
      networks: [{ ip_address: vif.fixed_ips[0].ip_address, network_id: nets.tenant.id }],
    });
    expect(calls(machine)).toEqual([]);
  });

  test("cleans on the network of a VIF that was attached early, and keeps the user's own network data", async () => {
    const machine = await manageable("flat", {});
    await attach(machine, await newVif(nets.clean));
    expect(await rackwire.provision(machine.name, "provide")).toMatchObject({ provision_state: "available" });
    const network_data = { links: [], networks: [], services: [] };
    await rackwire.provision(machine.name, "active", { configdrive: { network_data } });
    expect(await driveData(machine)).toEqual(network_data);
  });
});

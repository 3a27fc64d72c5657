import { beforeAll, describe, expect, test } from "vitest";
import { createProject, createUser } from "../../../support/identity.ts";
import { networkAdmin, networkClient } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { until } from "../../../support/site.ts";
import { link, newMac, vifClient, vlan } from "../../../support/vifs.ts";

const rackwire = useRackwire();
const { attach, detach, list } = vifClient(rackwire);
let admin;
let network;

beforeAll(async () => {
  admin = await networkAdmin(rackwire);
  network = await vlan(admin, { shared: true }, { cidr: "10.0.0.0/24" });
});

const flatNode = (fields = {}) => rackwire.enrol({ network_interface: "flat", ...fields });
const addPort = ({ uuid }, fields = {}) =>
  rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: newMac(), ...fields });
const addGroup = ({ uuid }, fields = {}) =>
  rackwire.ok("POST", "/v1/portgroups", { node_uuid: uuid, ...fields });
const newVif = (fields = {}, client = admin) => client.create("ports", { network_id: network.id, ...fields });
const shown = ({ id }) => admin.get(`ports/${id}`);
const patch = (path, field, value) =>
  rackwire.request("PATCH", path, [{ op: "add", path: `/${field}`, value }]);
const vifOn = async (kind, { uuid }) =>
  (await rackwire.ok("GET", `/v1/${kind}/${uuid}`)).internal_info.tenant_vif_port_id;
const UNBOUND = { "binding:host_id": "", "binding:vif_type": "unbound", status: "DOWN" };

async function attached(fields = {}) {
  const node = await flatNode(fields);
  const port = await addPort(node, { physical_network: "public", local_link_connection: link("Eth1") });
  const vif = await newVif();
  expect(await attach(node, vif)).toMatchObject({ status: 204 });
  return { node, port, vif };
}

test("attaching binds the port with the machine's MAC, physical network and link, and detaching undoes it", async () => {
  const { node, port, vif } = await attached();
  expect(await list(node)).toEqual([vif.id]);
  expect(await vifOn("ports", port)).toBe(vif.id);
  expect(await shown(vif)).toMatchObject({
    mac_address: port.address,
    fixed_ips: vif.fixed_ips,
    status: "ACTIVE",
    "binding:host_id": node.uuid,
    "binding:vnic_type": "baremetal",
    "binding:vif_type": "other",
    "binding:profile": { physical_network: "public", local_link_information: [link("Eth1")] },
  });
  expect((await attach(node, vif)).status).toBe(409);

  expect((await detach(node, vif)).status).toBe(204);
  expect(await list(node)).toEqual([]);
  expect(await vifOn("ports", port)).toBeUndefined();
  expect(await shown(vif)).toMatchObject({ ...UNBOUND, mac_address: expect.stringMatching(/^fa:16:3e/) });
  expect((await detach(node, vif)).status).toBe(400);
  expect((await detach(node, { id: "" })).status).toBe(400);
});

test("a noop node takes any VIF, and touches no port", async () => {
  const [node, vif] = [await rackwire.enrol(), await newVif()];
  expect((await attach(node, vif)).status).toBe(204);
  expect(await list(node)).toEqual([]);
  expect(await shown(vif)).toEqual(vif);
});

test("a trunk and its subports are bound and unbound with its parent", async () => {
  const node = await flatNode();
  await addPort(node);
  const [parent, subport] = [await newVif(), await newVif({ network_id: (await vlan(admin)).id })];
  const sub_ports = [{ port_id: subport.id, segmentation_type: "vlan", segmentation_id: 5 }];
  const trunk = await admin.create("trunks", { port_id: parent.id, sub_ports });
  await attach(node, parent);
  expect(await shown(subport)).toMatchObject({
    mac_address: subport.mac_address,
    status: "ACTIVE",
    "binding:host_id": node.uuid,
    "binding:vnic_type": "baremetal",
  });
  expect((await admin.get(`trunks/${trunk.id}`)).status).toBe("ACTIVE");
  await detach(node, parent);
  expect(await shown(subport)).toMatchObject(UNBOUND);
  expect((await admin.get(`trunks/${trunk.id}`)).status).toBe("DOWN");
});

test("a subport that joins or leaves an attached trunk is bound or unbound at once", async () => {
  const node = await flatNode();
  await addPort(node, { local_link_connection: link("Eth1") });
  const [parent, subport] = [await newVif(), await newVif({ network_id: (await vlan(admin)).id })];
  const trunk = await admin.create("trunks", { port_id: parent.id });
  await attach(node, parent);
  const change = (action, { id }) => [
    "PUT",
    `trunks/${trunk.id}/${action}_subports`,
    { sub_ports: [{ port_id: id, segmentation_type: "vlan", segmentation_id: 5 }] },
  ];
  expect(await admin.refusal(...change("add", (await attached()).vif))).toEqual([409, "PortInUse"]);
  await admin.ok(...change("add", subport));
  expect(await shown(subport)).toMatchObject({ status: "ACTIVE", "binding:host_id": node.uuid });
  await admin.ok(...change("remove", subport));
  const left = await shown(subport);
  expect(left).toMatchObject(UNBOUND);
  expect(left["binding:profile"]).toEqual({});
});

test("a VLAN that a machine is on can be neither renumbered nor deleted", async () => {
  const [node, { id: network_id }] = [await flatNode(), await vlan(admin)];
  await addPort(node, { physical_network: "public" });
  const vif = await newVif({ network_id });
  await attach(node, vif);
  const renumber = ["PUT", `networks/${network_id}`, { network: { "provider:segmentation_id": 900 } }];
  expect(await admin.refusal(...renumber)).toEqual([400, "InvalidInput"]);
  const [own] = await admin.get(`segments?network_id=${network_id}`);
  const other = await admin.create("segments", { network_id, network_type: "flat", physical_network: "far" });
  expect(await admin.refusal("DELETE", `segments/${own.id}`)).toEqual([409, "SegmentInUse"]);
  await admin.remove("segments", other.id);
  await detach(node, vif);
  await admin.ok(...renumber);
  await admin.remove("segments", own.id);
});

test("on a routed network, a VIF gets its address from the segment that its NIC is on", async () => {
  const [node, { id: network_id }] = [await flatNode(), await admin.create("networks")];
  for (const [at, physical_network] of ["left", "right"].entries()) {
    const segment = await admin.create("segments", { network_id, network_type: "flat", physical_network });
    await admin.create("subnets", {
      network_id,
      segment_id: segment.id,
      ip_version: 4,
      cidr: `10.${at}.0.0/24`,
    });
  }
  await addPort(node, { physical_network: "right" });
  const vif = await newVif({ network_id });
  expect(vif.fixed_ips).toEqual([]);
  await attach(node, vif);
  expect((await shown(vif)).fixed_ips).toMatchObject([{ ip_address: expect.stringMatching(/^10\.1\./) }]);
});

describe("the choice of a NIC", () => {
  test("goes by physical network, then bond, then PXE, and never to another physical network", async () => {
    const node = await flatNode();
    await addPort(node, { physical_network: "storage" });
    const plain = await addPort(node, { pxe_enabled: false });
    const booting = await addPort(node);
    const group = await addGroup(node);
    await addPort(node, { portgroup_uuid: group.uuid });
    const known = await addPort(node, { physical_network: "public", pxe_enabled: false });
    for (const [kind, row] of [
      ["ports", known],
      ["portgroups", group],
      ["ports", booting],
      ["ports", plain],
    ]) {
      const vif = await newVif();
      await attach(node, vif);
      expect(await vifOn(kind, row)).toBe(vif.id);
    }
    expect(await attach(node, await newVif())).toMatchObject({
      status: 400,
      error: expect.stringContaining("not enough free physical ports"),
    });
  });

  test("is never a Smart NIC", async () => {
    const [node, vif] = [await flatNode(), await newVif()];
    await addPort(node, { is_smartnic: true, local_link_connection: { port_id: "rep0", hostname: "card" } });
    expect(await attach(node, vif)).toMatchObject({
      status: 400,
      error: expect.stringContaining("Smart NIC"),
    });
    const plain = await addPort(node, { pxe_enabled: false });
    await attach(node, vif);
    expect(await vifOn("ports", plain)).toBe(vif.id);
  });

  test("follows port_uuid and portgroup_uuid", async () => {
    const node = await flatNode();
    const [first, second] = [
      await addGroup(node),
      await addGroup(node, { address: newMac(), mode: "802.3ad" }),
    ];
    await addPort(node, { portgroup_uuid: first.uuid });
    for (const name of ["Eth1", "Eth2"])
      await addPort(node, { portgroup_uuid: second.uuid, local_link_connection: link(name) });
    const port = await addPort(node);
    const [one, other] = [await newVif(), await newVif()];
    expect((await attach(node, one, { port_uuid: 7 })).status).toBe(400);
    expect((await attach(node, one, { port_uuid: first.uuid })).status).toBe(400);
    await attach(node, one, { port_uuid: port.uuid });
    await attach(node, other, { portgroup_uuid: second.uuid });
    expect(await vifOn("ports", port)).toBe(one.id);
    expect(await shown(other)).toMatchObject({
      mac_address: second.address,
      "binding:profile": {
        local_link_information: [link("Eth1"), link("Eth2")],
        local_group_information: { id: second.uuid, bond_mode: "802.3ad" },
      },
    });
  });
});

describe("a refused attachment changes neither API", () => {
  test("when the machine's MAC is taken on the network", async () => {
    const node = await flatNode();
    const port = await addPort(node);
    await newVif({ mac_address: port.address });
    const vif = await newVif();
    expect(await attach(node, vif)).toMatchObject({
      status: 409,
      error: expect.stringContaining("is in use"),
    });
    expect(await list(node)).toEqual([]);
    expect(await shown(vif)).toEqual(vif);
  });

  test("when the bridge of a neutron node has no switch hook", async () => {
    const node = await flatNode({ network_interface: "neutron" });
    await addPort(node, { local_link_connection: link("Eth1") });
    const vif = await newVif();
    const refusal = expect.stringContaining("has no switch hook");
    expect(await attach(node, vif)).toMatchObject({ status: 400, error: refusal });
    expect(await shown(vif)).toEqual(vif);
    expect((await rackwire.ok("GET", `/v1/nodes/${node.uuid}/validate`)).network.reason).toEqual(refusal);
  });

  test("when the port is a network's own, or a trunk's subport", async () => {
    const node = await flatNode();
    await addPort(node);
    const [device, parent, subport] = [
      await newVif({ device_owner: "network:dhcp" }),
      await newVif(),
      await newVif(),
    ];
    const sub_ports = [{ port_id: subport.id, segmentation_type: "vlan", segmentation_id: 5 }];
    await admin.create("trunks", { port_id: parent.id, sub_ports });
    for (const vif of [device, subport]) expect((await attach(node, vif)).status).toBe(409);
    expect(await list(node)).toEqual([]);
  });
});

test("of several nodes that race for one VIF, one gets it", async () => {
  const nodes = await Promise.all([1, 2, 3, 4].map(() => flatNode()));
  for (const node of nodes) await addPort(node);
  const vif = await newVif();
  const statuses = (await Promise.all(nodes.map((node) => attach(node, vif)))).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([204, 409, 409, 409]);
  expect((await shown(vif))["binding:host_id"]).toBe(nodes[statuses.indexOf(204)].uuid);
});

test("a node's owner attaches its own ports, and cannot tell that another project's exist", async () => {
  const project = await createProject(rackwire);
  const { auth } = await createUser(rackwire, { project });
  const owner = vifClient(rackwire, { auth });
  const node = await flatNode({ owner: project.id });
  await addPort(node);
  const foreign = await newVif();
  expect(await owner.attach(node, foreign)).toMatchObject({
    status: 400,
    error: `Neutron port ${foreign.id} was not found`,
  });
  expect((await owner.attach(node, await newVif({}, networkClient(rackwire, auth)))).status).toBe(204);
});

test("an owner's driver_info cannot put the agent on another project's network", async () => {
  const project = await createProject(rackwire);
  const closed = await vlan(admin);
  const validation = async (cleaning_network, owner = project.id) => {
    const node = await flatNode({ owner, deploy_interface: "direct", driver_info: { cleaning_network } });
    return (await rackwire.ok("GET", `/v1/nodes/${node.uuid}/validate`)).network;
  };
  expect((await validation(closed.id)).reason).toContain("was not found among");
  expect((await validation(network.id)).result).toBe(true);
  expect((await validation(closed.id, null)).result).toBe(true);
  expect((await validation("")).reason).toContain("cleaning_network is not set");
  expect((await validation(["x"])).reason).toContain("cleaning_network");
});

describe("with a VIF attached", () => {
  test("a port's new MAC and link reach the Neutron port", async () => {
    const { port, vif } = await attached();
    const address = newMac();
    await patch(`/v1/ports/${port.uuid}`, "address", address);
    await patch(`/v1/ports/${port.uuid}`, "local_link_connection", link("Eth9"));
    expect(await shown(vif)).toMatchObject({
      mac_address: address,
      "binding:profile": { local_link_information: [link("Eth9")] },
    });
  });

  test("a bond's new MAC and members reach it, and deleting the bond unbinds it", async () => {
    const node = await flatNode();
    const group = await addGroup(node);
    const first = await addPort(node, { portgroup_uuid: group.uuid, local_link_connection: link("Eth1") });
    const vif = await newVif();
    await attach(node, vif);
    const address = newMac();
    await patch(`/v1/portgroups/${group.uuid}`, "address", address);
    const second = await addPort(node, { portgroup_uuid: group.uuid, local_link_connection: link("Eth2") });
    await rackwire.ok("DELETE", `/v1/ports/${first.uuid}`);
    expect(await shown(vif)).toMatchObject({
      mac_address: address,
      "binding:profile": { local_link_information: [link("Eth2")] },
    });
    await rackwire.ok("DELETE", `/v1/ports/${second.uuid}`);
    await rackwire.ok("DELETE", `/v1/portgroups/${group.uuid}`);
    expect(await shown(vif)).toMatchObject(UNBOUND);
  });

  test("the port stays on its node, and the node keeps its network interface", async () => {
    const { node, port } = await attached();
    expect((await patch(`/v1/ports/${port.uuid}`, "node_uuid", (await flatNode()).uuid)).status).toBe(409);
    expect((await patch(`/v1/nodes/${node.uuid}`, "network_interface", "noop")).status).toBe(409);
  });

  test.each([
    ["deleting the node", ({ node }) => rackwire.ok("DELETE", `/v1/nodes/${node.uuid}`)],
    [
      "deleting the port in maintenance mode",
      async ({ node, port }) => {
        await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/maintenance`, {});
        await rackwire.ok("DELETE", `/v1/ports/${port.uuid}`);
      },
    ],
    [
      "undeploying",
      async ({ node }) => {
        for (const verb of ["manage", "provide", "active", "deleted"])
          await rackwire.provision(node.uuid, verb);
        expect(await list(node)).toEqual([]);
      },
    ],
  ])("%s unbinds it", async (_name, act) => {
    const made = await attached();
    await act(made);
    expect(await shown(made.vif)).toMatchObject(UNBOUND);
  });

  test("a Neutron port that was deleted can still be detached", async () => {
    const { node, vif } = await attached();
    await admin.remove("ports", vif.id);
    expect((await detach(node, vif)).status).toBe(204);
    expect(await list(node)).toEqual([]);
  });
});

test("nodes that are cleaned at once each get a port of their own, which an abort removes", async () => {
  const cleaning = await vlan(admin, {}, { cidr: "10.1.0.0/24" });
  const fields = { deploy_interface: "direct", driver_info: { cleaning_network: cleaning.id } };
  const nodes = await Promise.all(Array.from({ length: 12 }, () => flatNode(fields)));
  const all = (act) => Promise.all(nodes.map(act));
  const agentPorts = () => admin.get(`ports?network_id=${cleaning.id}&device_owner=baremetal:none`);
  await all((node) => addPort(node));
  await all(({ uuid }) => rackwire.provision(uuid, "manage"));
  await all(({ uuid }) => rackwire.ok("PUT", `/v1/nodes/${uuid}/states/provision`, { target: "provide" }));
  await all(({ uuid }) =>
    until(async () => (await rackwire.ok("GET", `/v1/nodes/${uuid}`)).provision_state === "clean wait"),
  );
  expect((await agentPorts()).map((port) => port.device_id).sort()).toEqual(
    nodes.map(({ uuid }) => uuid).sort(),
  );
  await all(({ uuid }) => rackwire.provision(uuid, "abort"));
  expect(await agentPorts()).toEqual([]);
});

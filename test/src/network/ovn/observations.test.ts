import { beforeAll, describe, expect, it } from "vitest";
import { OvnPath } from "../../../../src/bridges/protocol/ovn.ts";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { chassis, OvnWitness, useAttachedOvn } from "../../../support/ovn-witness.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { join, outsideSubnet, subnetOf } from "../../../support/routing.ts";

const rackwire = useRackwire();
const ovn = useAttachedOvn(rackwire);
const VLAN = { "provider:network_type": "vlan", "provider:physical_network": "public" };
const COMPUTE = chassis("compute", { options: "", maps: "" });
let admin;
let nova;

beforeAll(async () => {
  [admin, nova] = [await networkAdmin(rackwire), await networkUser(rackwire, ["member", "service"])];
});

const see = (...all) => ovn.observe({ chassis: all });
const fresh = (port) => admin.get(`ports/${port.id}`);
const portOn = async (host, fields = {}, network = {}) =>
  admin.create("ports", {
    network_id: fields.network_id ?? (await admin.create("networks", network)).id,
    "binding:host_id": host && `${host}.example`,
    ...fields,
  });

it("are taken only from a bridge that manages OVN, and only for the attached database", async () => {
  const plain = await new OvnWitness(rackwire).connect("plain", []);
  const body = { database: "first", chassis: [chassis("stray")] };
  expect((await plain.post(OvnPath.observations, body)).status).toBe(403);
  expect((await ovn.post(OvnPath.observations, { ...body, database: "other" })).status).toBe(409);
  expect((await ovn.post(OvnPath.observations, { ...body, chassis: [{}] })).status).toBe(400);
  expect(await admin.get("agents")).toEqual([]);
  plain.close();
});

describe("chassis", () => {
  const edge = chassis("edge", {
    options: "enable-chassis-as-gw, availability-zones=east:west",
    externalIds: { "neutron:ovn-metadata-id": "meta" },
    agentsAlive: { "neutron:ovn-metadata-id": true },
  });
  const zones = async () => (await admin.get("availability_zones")).map(({ name }) => name);

  it("become agents and zones", async () => {
    await see(edge, COMPUTE);
    expect(await admin.get("agents?sort_key=agent_type&sort_dir=asc")).toMatchObject([
      {
        id: "edge",
        agent_type: "OVN Controller Gateway agent",
        host: "edge.example",
        alive: true,
        availability_zone: "east, west",
        configurations: { chassis_name: "edge", "bridge-mappings": "public:br-ex" },
      },
      { id: "compute", agent_type: "OVN Controller agent", binary: "ovn-controller" },
      { id: "meta", agent_type: "OVN Metadata agent", host: "edge.example", alive: true },
    ]);
    expect(await zones()).toEqual(["east", "west"]);
  });

  it("show their latest heartbeat, which is never written", async () => {
    const logged = await rackwire.changes();
    ovn.status.heardAt = { edge: 60_000 };
    await see({ ...edge, heardAt: 60_000 }, COMPUTE);
    expect((await admin.get("agents/meta")).heartbeat_timestamp).toBe("1970-01-01 00:01:00");
    expect(await rackwire.changes()).toEqual(logged);
  });

  it("that have gone stay as dead agents in no zone, and keep their description when they return", async () => {
    await admin.update("agents", "edge", { description: "top" });
    await see(COMPUTE);
    expect((await admin.get("agents?alive=false")).map(({ id }) => id).sort()).toEqual(["edge", "meta"]);
    expect(await zones()).toEqual([]);
    await see(edge, COMPUTE);
    expect(await admin.get("agents/edge")).toMatchObject({ alive: true, description: "top" });
  });

  it("are removed from OVN with their agent, which takes a bridge that writes", async () => {
    ovn.status.state = "report-only";
    expect(await admin.refusal("DELETE", "agents/edge")).toEqual([503, "ServiceUnavailable"]);
    ovn.status.state = "writing";
    await admin.remove("agents", "edge");
    expect(ovn.forgotten).toEqual(["edge"]);
    expect(await admin.refusal("GET", "agents/edge")).toEqual([404, "AgentNotFound"]);
  });
});

it("refuse a segment whose id is more than OVN can carry", async () => {
  const network = { "provider:network_type": "geneve", "provider:segmentation_id": 4096 };
  await ovn.observe({ options: { max_tunid: "4095" } });
  expect(await admin.refusal("POST", "networks", { network })).toEqual([400, "InvalidInput"]);
  await ovn.observe({ options: { max_tunid: "16711680" } });
  await admin.create("networks", network);
});

describe("a binding", () => {
  const fast = chassis("fast", {
    config: { "datapath-type": "netdev", "iface-types": "geneve,dpdkvhostuser" },
  });
  const card = chassis("card", { options: "card-serial-number=AB1" });
  const PCI = { pci_vendor_info: "", pci_slot: "", physical_network: null, pf_mac_address: "", vf_num: 1 };
  beforeAll(() => see(COMPUTE, fast, card, chassis("dead", { alive: false })));

  it.each([
    ["compute", "normal", {}, "ovs"],
    ["compute", "virtio-forwarder", {}, "agilio_ovs"],
    ["compute", "direct", { capabilities: ["switchdev"] }, "ovs"],
    ["compute", "direct", {}, "binding_failed"],
    ["compute", "smart-nic", {}, "binding_failed"],
    ["fast", "normal", {}, "vhostuser"],
    ["any", "remote-managed", { ...PCI, card_serial_number: "AB1" }, "ovs"],
    ["compute", "remote-managed", { ...PCI, card_serial_number: "none" }, "binding_failed"],
    ["dead", "normal", {}, "binding_failed"],
  ])("on %s, of type %s with %j, is %s", async (host, type, profile, vifType) => {
    const port = await nova.create("ports", {
      network_id: (await nova.create("networks")).id,
      "binding:host_id": `${host}.example`,
      "binding:vnic_type": type,
      "binding:profile": profile,
    });
    expect(port["binding:vif_type"]).toBe(vifType);
  });

  it("that failed succeeds once the chassis maps the port's physical network", async () => {
    const port = await portOn("compute", {}, VLAN);
    expect(port["binding:vif_type"]).toBe("binding_failed");
    await see(chassis("compute", { options: "" }));
    expect(await fresh(port)).toMatchObject({
      "binding:vif_type": "ovs",
      "binding:vif_details": { port_filter: true, bridge_name: "br-int", bound_drivers: { 0: "ovn" } },
      status: "DOWN",
    });
  });

  it("of a virtual port to a server is refused", async () => {
    const { network_id } = await subnetOf(admin, "10.0.0.0/24");
    const { id } = await portOn("", { network_id, fixed_ips: [{ ip_address: "10.0.0.20" }] });
    const parent = await portOn("", { network_id, allowed_address_pairs: [{ ip_address: "10.0.0.20" }] });
    const port = { device_id: "server", "binding:host_id": "compute.example" };
    expect(await admin.refusal("PUT", `ports/${id}`, { port })).toEqual([400, "BadRequest"]);
    await admin.remove("ports", parent.id);
    await admin.update("ports", id, port);
  });
});

it("give a port on a routed network an address from its host's segment", async () => {
  await see(chassis("one", { maps: "rack1:br" }), chassis("two", { maps: "rack2:br" }), COMPUTE);
  const { id: network_id } = await admin.create("networks");
  for (const rack of [1, 2]) {
    const segment = { network_id, network_type: "flat", physical_network: `rack${rack}` };
    await subnetOf(
      admin,
      `10.0.${rack}.0/24`,
      { segment_id: (await admin.create("segments", segment)).id },
      network_id,
    );
  }
  const addresses = (port) => port.fixed_ips.map((ip) => ip.ip_address);
  expect(addresses(await portOn("one", { network_id }))).toEqual([expect.stringMatching(/^10\.0\.1\./)]);
  const { id, ip_allocation } = await portOn("", { network_id });
  expect(ip_allocation).toBe("deferred");
  const move = (host) => ["PUT", `ports/${id}`, { port: { "binding:host_id": `${host}.example` } }];
  expect(await admin.refusal(...move("compute"))).toEqual([409, "HostNotConnectedToAnySegment"]);
  expect(addresses(await admin.ok(...move("two")))).toEqual([expect.stringMatching(/^10\.0\.2\./)]);
  expect(await admin.refusal(...move("one"))).toEqual([409, "HostNotCompatibleWithFixedIps"]);
});

describe("up", () => {
  beforeAll(() => see(COMPUTE, chassis("edge")));
  async function report(port, up) {
    await ovn.observe({
      ports: [
        { id: port.id, up },
        { id: "gone", up },
      ],
    });
    return fresh(port);
  }

  it("makes a port ACTIVE and back, and a repeat changes nothing", async () => {
    const port = await portOn("compute");
    const active = await report(port, true);
    expect(active.status).toBe("ACTIVE");
    expect(await report(port, true)).toEqual(active);
    expect((await report(port, false)).status).toBe("DOWN");
    const { events } = await rackwire.ok("GET", `/rackwire/v1/timeline/ports/${port.id}?limit=2`);
    expect(events.map(({ summary }) => summary.replace(/.* went /, ""))).toEqual([
      "from ACTIVE to DOWN",
      "from DOWN to ACTIVE",
    ]);
  });

  it.each([
    ["disabled", { admin_state_up: false }],
    ["external and unbound", { "binding:vnic_type": "direct" }],
  ])("leaves a port DOWN that is %s", async (_, fields) => {
    expect((await report(await portOn("compute", fields), true)).status).toBe("DOWN");
  });

  it("brings a trunk back with its parent", async () => {
    const parent = await portOn("compute");
    const { id } = await admin.create("trunks", { port_id: parent.id });
    for (const host of ["", "edge.example"])
      await admin.update("ports", parent.id, { "binding:host_id": host });
    expect((await admin.get(`trunks/${id}`)).status).toBe("DOWN");
    await report(parent, true);
    expect((await admin.get(`trunks/${id}`)).status).toBe("ACTIVE");
  });

  it("is awaited by a router's interface, while its gateway follows the chassis that carries it", async () => {
    const { network_id } = await outsideSubnet(admin, VLAN);
    const router = await admin.create("routers", { external_gateway_info: { network_id } });
    await admin.ok(...join(router, { subnet_id: (await subnetOf(admin, "10.0.0.0/24")).id }));
    const [gateway, inside] = await admin.get(`ports?device_id=${router.id}`);
    expect([inside.status, (await report(inside, true)).status]).toEqual(["DOWN", "ACTIVE"]);
    expect((await report(gateway, true)).status).toBe("DOWN");
    await ovn.observe({ gateways: [gateway, inside].map(({ id }) => ({ id, host: "edge.example" })) });
    const carried = { "binding:host_id": "edge.example", "binding:vif_type": "ovs" };
    expect(await fresh(gateway)).toMatchObject({ ...carried, status: "ACTIVE" });
    expect((await fresh(inside))["binding:host_id"]).toBe("");
    await ovn.observe({ gateways: [{ id: gateway.id, host: null }] });
    expect(await fresh(gateway)).toMatchObject({ ...carried, status: "DOWN" });
  });
});

it("let a server's port be bound on a second host, moved there, and moved back", async () => {
  await see(COMPUTE, chassis("edge"));
  const port = await portOn("compute", { device_owner: "compute:nova" });
  const path = `ports/${port.id}/bindings`;
  const all = async () =>
    (await nova.get(path)).map(({ host, status, vif_type }) => `${host} ${status} ${vif_type}`);
  const add = (host) => nova.refusal("POST", path, { binding: { host } });
  expect(await add("nowhere")).toEqual([409, "PortBindingError"]);
  expect(await add("edge.example")).toEqual([201, undefined]);
  expect(await add("edge.example")).toEqual([409, "PortBindingAlreadyExists"]);
  expect(await all()).toEqual(["compute.example ACTIVE ovs", "edge.example INACTIVE ovs"]);

  await nova.ok("PUT", `${path}/edge.example`, { binding: { profile: { slot: 1 } } });
  await nova.ok("PUT", `${path}/edge.example/activate`);
  expect(await all()).toEqual(["edge.example ACTIVE ovs", "compute.example INACTIVE unbound"]);
  expect(await fresh(port)).toMatchObject({
    "binding:host_id": "edge.example",
    "binding:profile": { slot: 1 },
  });
  await nova.ok("PUT", `${path}/compute.example/activate`);
  await nova.remove(path, "edge.example");
  expect(await all()).toEqual(["compute.example ACTIVE ovs"]);

  await add("edge.example");
  await admin.update("ports", port.id, { "binding:host_id": "edge.example" });
  expect(await all()).toEqual(["edge.example ACTIVE ovs"]);
  await add("compute.example");
  await admin.remove("ports", port.id);
});

import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const ID = "provider:segmentation_id";
const vlan = (id = undefined) => ({
  "provider:network_type": "vlan",
  "provider:physical_network": "public",
  [ID]: id,
});
const flat = { "provider:network_type": "flat", "provider:physical_network": "edge" };
const idsOf = async (networks) => (await admin.ok("POST", "networks", { networks })).map((each) => each[ID]);

test("the lowest free ids are handed out, around those that were named, and again once freed", async () => {
  const named = await admin.create("networks", vlan(2));
  await admin.create("networks", vlan(1000));
  expect(await idsOf([vlan(), vlan(), vlan(4), vlan()])).toEqual([1, 3, 4, 5]);
  await admin.remove("networks", named.id);
  expect(await idsOf([vlan(), vlan()])).toEqual([2, 6]);
});

test("concurrent networks get different VNIs", async () => {
  const made = await Promise.all(Array.from({ length: 30 }, () => admin.create("networks")));
  expect(new Set(made.map((network) => network[ID])).size).toBe(30);
});

test("a physical network carries one flat network, and a VLAN one network", async () => {
  await admin.ok("POST", "networks", { networks: [flat, vlan(500)] });
  expect(await admin.refusal("POST", "networks", { network: flat })).toEqual([409, "FlatNetworkInUse"]);
  expect(await admin.refusal("POST", "networks", { network: vlan(500) })).toEqual([409, "VlanIdInUse"]);
});

test.each([
  ["an id with no type", { [ID]: 7 }, 400, "InvalidInput"],
  ["an unknown type", { "provider:network_type": "gre" }, 400, "InvalidInput"],
  ["a VLAN above 4094", vlan(4095), 400, "InvalidInput"],
  [
    "an unknown physical network",
    { ...vlan(), "provider:physical_network": "constructor" },
    400,
    "InvalidInput",
  ],
  ["an MTU that Geneve cannot carry", { mtu: 1443 }, 400, "InvalidInput"],
  ["both forms", { ...vlan(), segments: [vlan()] }, 400, "SegmentsSetInConjunctionWithProviders"],
  ["one segment twice", { segments: [vlan(9), vlan(9)] }, 400, "SegmentsContainDuplicateEntry"],
  ["QinQ in a tunnel", { qinq: true }, 400, "VlanQinqDriverError"],
  ["an unknown zone", { availability_zone_hints: ["north"] }, 404, "AvailabilityZoneNotFound"],
])("a network with %s is refused", async (_, network, status, type) => {
  expect(await admin.refusal("POST", "networks", { network })).toEqual([status, type]);
});

test("a network shows several segments as a list, and one as its own attributes", async () => {
  const network = await admin.create("networks", {
    segments: [vlan(600), { "provider:network_type": "vxlan" }],
  });
  expect(network).toMatchObject({ mtu: 1450, segments: [vlan(600), { [ID]: 1 }] });
  expect(network).not.toHaveProperty(ID);
  expect(await admin.get(`networks?${ID}=600&fields=id`)).toEqual([{ id: network.id }]);

  const [, tunnel] = await admin.get(`segments?network_id=${network.id}`);
  await admin.remove("segments", tunnel.id);
  expect(await admin.get(`networks/${network.id}`)).toMatchObject({ ...vlan(600), revision_number: 2 });
  const segment = { network_id: network.id, network_type: "geneve" };
  expect(await admin.refusal("POST", "segments", { segment })).toEqual([400, "InvalidInput"]);
  expect(await admin.create("segments", { ...segment, network_type: "vxlan" })).toMatchObject({
    segmentation_id: 1,
  });
});

test("a VLAN network moves to another id, and frees its own", async () => {
  const { id } = await admin.create("networks", vlan(700));
  expect(await admin.update("networks", id, { [ID]: 701 })).toMatchObject({ [ID]: 701, revision_number: 2 });
  expect(await idsOf([vlan(700)])).toEqual([700]);
});

test("the settings choose a project's type, ids and MTU, until the ids run out", async () => {
  const own = await networkUser(rackwire);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", {
    project_network_types: ["vlan"],
    network_vlan_ranges: { rack: [[10, 10]] },
    global_physnet_mtu: 9000,
    physical_network_mtus: { rack: 4000 },
  });
  const { id } = await own.create("networks");
  expect(await admin.get(`networks/${id}`)).toMatchObject({
    [ID]: 10,
    "provider:physical_network": "rack",
    mtu: 4000,
  });
  expect(await own.refusal("POST", "networks", { network: {} })).toEqual([503, "NoNetworkAvailable"]);
});

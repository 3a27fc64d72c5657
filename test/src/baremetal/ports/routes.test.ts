import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let made = 0;
const address = () => `52:54:00:aa:00:${(++made).toString(16).padStart(2, "0")}`;
const create = (node, fields) =>
  rackwire.request("POST", "/v1/ports", { node_uuid: node.uuid, address: address(), ...fields });
const replace = (port, name, value) =>
  rackwire.request("PATCH", `/v1/ports/${port.uuid}`, [{ op: "replace", path: `/${name}`, value }]);

test("an address is stored in lower case, and only once", async () => {
  const node = await rackwire.enrol();
  expect((await create(node, { address: "52:54:00:AB:CD:EF" })).body).toMatchObject({
    address: "52:54:00:ab:cd:ef",
    pxe_enabled: true,
  });
  expect(await create(node, { address: "52:54:00:ab:CD:ef" })).toMatchObject({
    status: 409,
    error: "A port with MAC address 52:54:00:ab:cd:ef already exists.",
  });
});

test.each([
  [{ address: "52:54:00" }],
  [{ address: undefined }],
  [{ node_uuid: crypto.randomUUID() }],
  [{ physical_network: "" }],
  [{ local_link_connection: { switch_id: "x", port_id: "1" } }],
  [{ is_smartnic: true, local_link_connection: {} }],
  [{ pxe_enabled: null }],
  [{ portgroup_uuid: crypto.randomUUID() }],
])("%j is refused", async (fields) => {
  expect((await create(await rackwire.enrol(), fields)).status).toBe(400);
});

test("ports are listed by node and by address", async () => {
  const [node, other] = [await rackwire.enrol({ name: "wired" }), await rackwire.enrol()];
  const { body: port } = await create(node);
  await create(other);
  for (const path of [
    "/v1/nodes/wired/ports",
    `/v1/ports/detail?node=${node.uuid}`,
    `/v1/ports?address=${port.address}`,
  ]) {
    expect((await rackwire.ok("GET", path)).ports.map((each) => each.uuid)).toEqual([port.uuid]);
  }
});

test("a deployed node's port changes its address only in maintenance mode", async () => {
  const node = await rackwire.enrol({}, { version: "1.10" });
  const { body: port } = await create(node);
  await rackwire.provision(node.uuid, "active");
  expect((await replace(port, "address", address())).status).toBe(409);
  expect((await replace(port, "pxe_enabled", false)).status).toBe(409);
  expect((await replace(port, "description", "uplink")).status).toBe(200);
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/maintenance`);
  expect((await replace(port, "address", "52:54:00:ff:ff:ff")).body.address).toBe("52:54:00:ff:ff:ff");
});

test("a link to a VTEP switch exists only from 1.90 to 1.104", async () => {
  const node = await rackwire.enrol();
  const link = { port_id: "1", "vtep-logical-switch": "a", "vtep-physical-switch": "b" };
  const fields = { node_uuid: node.uuid, address: address(), local_link_connection: link };
  const post = (version) => rackwire.request("POST", "/v1/ports", fields, { version });
  expect([(await post("1.89")).status, (await post("1.105")).status]).toEqual([406, 406]);
  const { body: port } = await post("1.104");
  expect(port.local_link_connection).toEqual(link);
  expect((await rackwire.ok("GET", `/v1/ports/${port.uuid}`)).local_link_connection).toEqual({});
});

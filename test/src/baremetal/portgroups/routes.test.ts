import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let made = 0;
const address = () => `52:54:00:bb:00:${(++made).toString(16).padStart(2, "0")}`;
const createGroup = async (fields = {}) =>
  rackwire.ok("POST", "/v1/portgroups", { node_uuid: (await rackwire.enrol()).uuid, ...fields });
const join = (group, fields = {}) =>
  rackwire.request("POST", "/v1/ports", {
    node_uuid: group.node_uuid,
    portgroup_uuid: group.uuid,
    address: address(),
    ...fields,
  });
const replace = (row, name, value) =>
  rackwire.request("PATCH", row.links[0].href, [{ op: "replace", path: `/${name}`, value }]);

test("a group lists its ports, and is neither deleted nor moved while it has any", async () => {
  const group = await createGroup({ name: "bond0" });
  const { body: port } = await join(group);
  await join(group, { portgroup_uuid: null });
  for (const url of [group.ports[0].href, "/v1/portgroups/bond0/ports/detail", "/v1/ports?portgroup=bond0"]) {
    expect((await rackwire.ok("GET", url)).ports).toMatchObject([{ uuid: port.uuid }]);
  }
  expect((await rackwire.request("DELETE", "/v1/portgroups/bond0")).status).toBe(400);
  expect((await replace(group, "node_uuid", (await rackwire.enrol()).uuid)).status).toBe(400);
  await replace(port, "portgroup_uuid", null);
  expect((await rackwire.request("DELETE", "/v1/portgroups/bond0")).status).toBe(204);
});

test("a port and its group are on one node", async () => {
  const [group, other] = [await createGroup(), await createGroup()];
  expect((await join(group, { node_uuid: other.node_uuid })).status).toBe(400);
  const { body: port } = await join(group);
  expect((await replace(port, "portgroup_uuid", other.uuid)).status).toBe(400);
  expect((await replace(port, "node_uuid", other.node_uuid)).status).toBe(400);
});

test("a group takes its first port's physical network, and gives its own to all its ports", async () => {
  const group = await createGroup();
  const { body: port } = await join(group, { physical_network: "red" });
  expect((await rackwire.ok("GET", group.links[0].href)).physical_network).toBe("red");
  expect((await join(group)).status).toBe(409);
  expect((await replace(port, "physical_network", "blue")).status).toBe(400);
  await replace(group, "physical_network", "blue");
  expect((await rackwire.ok("GET", port.links[0].href)).physical_network).toBe("blue");
});

test("of ports that join at once from different physical networks, one gets in", async () => {
  const group = await createGroup();
  const answers = await Promise.all(
    ["red", "blue", null, "green"].map((physical_network) => join(group, { physical_network })),
  );
  expect(answers.map((answer) => answer.status).sort()).toEqual([201, 409, 409, 409]);
});

test("a group that forbids standalone ports refuses a new one that boots", async () => {
  const group = await createGroup({ standalone_ports_supported: false });
  expect((await join(group, { pxe_enabled: true })).status).toBe(409);
  expect((await join(group, { pxe_enabled: false })).status).toBe(201);
});

test("a group always has a mode", async () => {
  const group = await createGroup({ mode: null });
  expect(group.mode).toBe("active-backup");
  expect(
    (await rackwire.request("PATCH", group.links[0].href, [{ op: "remove", path: "/mode" }])).status,
  ).toBe(400);
});

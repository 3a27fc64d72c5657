import { expect, test } from "vitest";
import { createProject, createUser } from "../../../support/identity.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const CHAP = { auth_username: "initiator", auth_password: "chap-secret" };
const createTarget = (node, fields = {}) =>
  rackwire.request("POST", "/v1/volume/targets", {
    node_uuid: node.uuid,
    volume_type: "iscsi",
    volume_id: "disk",
    boot_index: 0,
    properties: CHAP,
    ...fields,
  });
const addProperty = (target) =>
  rackwire.request("PATCH", target.links[0].href, [{ op: "add", path: "/properties/lun", value: 1 }]);

async function power(node, target) {
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/states/power`, { target });
  await rackwire.settled(node.uuid);
}

test("a target's password is in no answer and no log entry", async () => {
  const node = await rackwire.enrol();
  await power(node, "power off");
  const { body: target } = await createTarget(node);
  expect(target.properties).toEqual({ ...CHAP, auth_password: "******" });
  expect((await addProperty(target)).body.properties).toEqual({ ...target.properties, lun: 1 });
  const seen = [
    await rackwire.ok("GET", "/v1/volume/targets?detail=true"),
    await rackwire.changes(target.uuid),
  ];
  expect(JSON.stringify(seen)).not.toContain(CHAP.auth_password);
});

test("an owner who is no admin sees none of a target's properties", async () => {
  const project = await createProject(rackwire);
  const { body: target } = await createTarget(await rackwire.enrol({ owner: project.id }));
  const seen = await rackwire.ok(
    "GET",
    target.links[0].href,
    undefined,
    await createUser(rackwire, { project }),
  );
  expect(Object.keys(seen.properties)).toEqual(["redacted_contents"]);
});

test("the volumes of a node in use change only while it is off", async () => {
  const node = await rackwire.enrol({}, { version: "1.10" });
  const { body: target } = await createTarget(node);
  await power(node, "power on");
  expect((await addProperty(target)).status).toBe(400);
  expect((await rackwire.request("DELETE", target.links[0].href)).status).toBe(400);
  await power(node, "power off");
  expect((await rackwire.request("DELETE", target.links[0].href)).status).toBe(204);
});

test("a boot index is unique in its node, and a connector everywhere", async () => {
  const nodes = [await rackwire.enrol(), await rackwire.enrol()];
  const statuses = [];
  for (const node of [...nodes, nodes[0]]) statuses.push((await createTarget(node)).status);
  expect(statuses).toEqual([201, 201, 409]);
  const connect = (node) =>
    rackwire.request("POST", "/v1/volume/connectors", {
      node_uuid: node.uuid,
      type: "iqn",
      connector_id: "one",
    });
  await connect(nodes[0]);
  expect((await connect(nodes[1])).error).toBe(
    "A volume connector with type iqn and connector ID one already exists.",
  );
});

test("a node's volume document leads to its own targets", async () => {
  const node = await rackwire.enrol();
  const { body: target } = await createTarget(node);
  const index = await rackwire.ok("GET", `/v1/nodes/${node.uuid}/volume`);
  expect((await rackwire.ok("GET", index.targets[0].href)).targets).toMatchObject([{ uuid: target.uuid }]);
});

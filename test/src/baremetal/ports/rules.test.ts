import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { deleteRow, updateRow } from "../../../../src/baremetal/conventions/collection-changes.ts";
import { nodes } from "../../../../src/baremetal/nodes/store.ts";
import { baremetalRules } from "../../../../src/baremetal/policy.ts";
import { portgroupCollection } from "../../../../src/baremetal/portgroups/rules.ts";
import { portgroups } from "../../../../src/baremetal/portgroups/store.ts";
import { portCollection } from "../../../../src/baremetal/ports/rules.ts";
import { ports } from "../../../../src/baremetal/ports/store.ts";
import { Access } from "../../../../src/policy/access.ts";
import { useDatabase } from "../../../support/database.ts";

const database = useDatabase();
const VIF = { vif: "tenant-port" };

async function store(resource, fields) {
  const row = resource.build({ uuid: randomUUID(), ...fields });
  await database.context().db.batch([resource.insert(row)]);
  return row;
}

async function bond({ node = {}, group = {}, port = {} }) {
  const { uuid: node_uuid } = await store(nodes, { network_interface: "flat", ...node });
  const portgroup = await store(portgroups, { node_uuid, ...group });
  const member = { node_uuid, portgroup_uuid: portgroup.uuid, address: randomUUID(), pxe_enabled: false };
  return { group: portgroup, port: await store(ports, { ...member, ...port }) };
}

function callOn(row) {
  const access = new Access({ rules: baremetalRules }, new Map(), "unrestricted");
  return Object.assign(Object.create(null), database.context(), {
    version: 115,
    access,
    caller: { projectId: null },
    param: () => row.uuid,
  });
}

test("a port that is bound to a VIF is deleted only in maintenance mode", async () => {
  const bound = await bond({ port: VIF });
  await expect(deleteRow(callOn(bound.port), portCollection)).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining("bound to VIF tenant-port"),
  });
  const { port } = await bond({ port: VIF, node: { maintenance: true } });
  await expect(deleteRow(callOn(port), portCollection)).resolves.toMatchObject({ uuid: port.uuid });
});

test.each([
  [{ port: { pxe_enabled: true } }, 409],
  [{ port: VIF }, 409],
  [{ port: {} }, undefined],
  [{ port: { pxe_enabled: true }, node: { network_interface: "noop" } }, undefined],
])("forbidding standalone ports in %j fails with %s", async (rows, status) => {
  const { group } = await bond(rows);
  const outcome = await updateRow(callOn(group), portgroupCollection, () => ({
    standalone_ports_supported: false,
  })).catch((error) => error);
  expect(outcome).toMatchObject(status ? { status } : { standalone_ports_supported: false });
});

test("a member of a group that forbids standalone ports cannot turn on PXE", async () => {
  const { port } = await bond({ group: { standalone_ports_supported: false } });
  await expect(updateRow(callOn(port), portCollection, () => ({ pxe_enabled: true }))).rejects.toMatchObject({
    status: 409,
  });
});

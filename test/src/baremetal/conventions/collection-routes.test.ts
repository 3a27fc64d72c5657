import { randomBytes, randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { createProject, createUser } from "../../../support/identity.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const trait = () => `CUSTOM_${randomBytes(6).toString("hex").toUpperCase()}`;
const address = () => ["52", ...randomBytes(5).toString("hex").match(/../g)].join(":");
const step = { interface: "bios", step: "factory_reset", args: {} };
let bootIndex = 0;

const CHILDREN = [
  { path: "ports", subject: "port", since: 1, fields: () => ({ address: address() }) },
  { path: "portgroups", subject: "portgroup", since: 23, fields: () => ({}) },
  {
    path: "volume/connectors",
    subject: "volumeconnector",
    since: 32,
    fields: () => ({ type: "iqn", connector_id: trait() }),
  },
  {
    path: "volume/targets",
    subject: "volumetarget",
    since: 32,
    fields: () => ({ volume_type: "iscsi", volume_id: "disk", boot_index: bootIndex++ }),
  },
];
const OTHERS = [
  { path: "chassis", subject: "chassis", since: 1, fields: () => ({}) },
  {
    path: "deploy_templates",
    subject: "deploytemplate",
    since: 55,
    fields: () => ({ name: trait(), steps: [{ ...step, priority: 1 }] }),
  },
  {
    path: "runbooks",
    subject: "runbook",
    since: 92,
    fields: () => ({ name: trait(), steps: [{ ...step, order: 1 }] }),
  },
  {
    path: "inspection_rules",
    subject: "inspectionrule",
    since: 96,
    fields: () => ({ actions: [{ op: "log", args: ["seen"] }] }),
  },
];

async function poweredOffNode(fields = {}) {
  const node = await rackwire.enrol(fields);
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/states/power`, { target: "power off" });
  return rackwire.settled(node.uuid);
}

const listed = async (url, options = {}) =>
  Object.values(await rackwire.ok("GET", url, undefined, options))
    .find(Array.isArray)
    .map((row) => row.uuid);

describe.each([...CHILDREN, ...OTHERS])("$path", (collection) => {
  const { path, subject, fields } = collection;
  const url = `/v1/${path}`;
  const isChild = CHILDREN.includes(collection);
  const parent = {};
  const create = (more = {}) => rackwire.request("POST", url, { ...fields(), ...parent, ...more });
  beforeAll(async () => {
    if (isChild) Object.assign(parent, { node_uuid: (await poweredOffNode()).uuid });
  });

  test("a row is created, patched and deleted, and each change is in the log", async () => {
    const { status, headers, body: row } = await create();
    expect([status, headers.get("Location")]).toEqual([201, row.links[0].href]);
    expect(await rackwire.ok("GET", row.links[0].href)).toEqual(row);
    expect(await rackwire.ok("GET", row.links[1].href)).toEqual(row);
    const field = isChild ? "/extra/note" : "/description";
    const patched = await rackwire.ok("PATCH", `${url}/${row.uuid}`, [
      { op: "add", path: field, value: "new" },
    ]);
    expect(patched.extra?.note ?? patched.description).toBe("new");
    await rackwire.ok("DELETE", `${url}/${row.uuid}`);
    expect((await rackwire.request("GET", `${url}/${row.uuid}`)).status).toBe(404);
    expect((await rackwire.changes(row.uuid)).map((entry) => entry.type)).toEqual(
      ["create", "update", "delete"].map((action) => `baremetal.${subject}.${action}.end`),
    );
  });

  test("of rivals for one UUID, one wins", async () => {
    const uuid = randomUUID();
    const answers = await Promise.all([1, 2, 3].map(() => create({ uuid })));
    expect(answers.map((answer) => answer.status).sort()).toEqual([201, 409, 409]);
  });

  test("`next` leads through the list, keeping `fields`", async () => {
    const made = [(await create()).body.uuid, (await create()).body.uuid];
    const page = await rackwire.ok("GET", `${url}?limit=1&sort_dir=desc&fields=uuid`);
    expect((await rackwire.ok("GET", page.next))[path.split("/").at(-1)]).toEqual([
      { uuid: made[0], links: expect.any(Array) },
    ]);
  });

  test("a required field cannot be removed, nor an unknown one added", async () => {
    const { body: row } = await create();
    const removals = Object.keys({ ...fields(), ...parent }).map((name) => ({
      op: "remove",
      path: `/${name}`,
    }));
    for (const operation of [...removals, { op: "add", path: "/secrets", value: "x" }]) {
      expect(
        (await rackwire.request("PATCH", `${url}/${row.uuid}`, [operation])).status,
        operation.path,
      ).toBe(400);
    }
  });
});

test.each([...CHILDREN, ...OTHERS].filter(({ since }) => since > 1))(
  "$path does not exist before its version",
  async (collection) => {
    const { path, since, fields } = collection;
    const options = { version: `1.${since - 1}` };
    expect((await rackwire.request("GET", `/v1/${path}`, undefined, options)).status).toBe(404);
    expect((await rackwire.request("POST", `/v1/${path}`, fields(), options)).status).toBe(
      CHILDREN.includes(collection) ? 404 : 405,
    );
    expect(await rackwire.ok("GET", "/v1", undefined, options)).not.toHaveProperty(path.split("/")[0]);
  },
);

describe.each(CHILDREN)("$path of an owned node", ({ path, fields }) => {
  const url = `/v1/${path}`;
  let owner, lessee, stranger, node, row;
  beforeAll(async () => {
    const manager = async () =>
      createUser(rackwire, { project: await createProject(rackwire), roles: ["manager"] });
    [owner, lessee, stranger] = await Promise.all([manager(), manager(), manager()]);
    node = await poweredOffNode({ owner: owner.scope.project.id, lessee: lessee.scope.project.id });
    row = await rackwire.ok("POST", url, { ...fields(), node_uuid: node.uuid }, owner);
  });

  test("its owner and lessee list them, and nobody else", async () => {
    expect(await listed(url, owner)).toEqual([row.uuid]);
    expect(await listed(`/v1/nodes/${node.uuid}/${path}`, lessee)).toEqual([row.uuid]);
    expect(await listed(url, stranger)).toEqual([]);
  });

  test("to another project they do not exist", async () => {
    const status = async (method, at, body = undefined) =>
      (await rackwire.request(method, at, body, stranger)).status;
    for (const at of [`${url}/${row.uuid}`, `${url}?marker=${row.uuid}`, `${url}?node=${node.uuid}`]) {
      expect(await status("GET", at), at).toBe(404);
    }
    expect(await status("PATCH", `${url}/${row.uuid}`, [])).toBe(404);
    expect(await status("DELETE", `${url}/${row.uuid}`)).toBe(404);
    for (const node_uuid of [node.uuid, randomUUID()])
      expect(await status("POST", url, { ...fields(), node_uuid })).toBe(403);
  });

  test("one moves only to a node of the same owner", async () => {
    const move = (to) =>
      rackwire.request("PATCH", `${url}/${row.uuid}`, [
        { op: "replace", path: "/node_uuid", value: to.uuid },
      ]);
    expect((await move(await poweredOffNode())).status).toBe(400);
    const sibling = await poweredOffNode({ owner: node.owner });
    expect((await move(sibling)).body.node_uuid).toBe(sibling.uuid);
  });
});

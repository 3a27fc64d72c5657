import { beforeAll, expect, test } from "vitest";
import { ADMIN, createUser, SYSTEM, signIn } from "../../../support/identity.ts";
import { networkAdmin, networkClient, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin, member, stranger;
beforeAll(async () => {
  [admin, member, stranger] = [
    await networkAdmin(rackwire),
    await networkUser(rackwire),
    await networkUser(rackwire),
  ];
});

test("a network is created with upstream's defaults, changed, deleted, and logged", async () => {
  const network = await member.create("networks", { name: "blue", admin_state_up: "false" });
  expect(network).toMatchObject({
    name: "blue",
    admin_state_up: false,
    project_id: member.project,
    tenant_id: member.project,
    status: "ACTIVE",
    mtu: 1442,
    shared: false,
    "router:external": false,
    revision_number: 1,
    created_at: expect.stringMatching(/:\d\dZ$/),
  });
  expect(await member.update("networks", network.id, { name: "red" })).toMatchObject({
    name: "red",
    revision_number: 2,
  });
  expect((await member.update("networks", network.id, { name: "red" })).revision_number).toBe(2);
  await member.remove("networks", network.id);
  expect(await member.refusal("GET", `networks/${network.id}`)).toEqual([404, "NetworkNotFound"]);
  expect(await admin.get(`segments?network_id=${network.id}`)).toEqual([]);
  expect((await rackwire.changes(network.id)).map((entry) => entry.type)).toEqual([
    "network.create.end",
    "network.update.end",
    "network.delete.end",
  ]);
});

test("only an admin sets or sees the provider attributes", async () => {
  const { id } = await member.create("networks", { shared: false });
  expect(await member.get(`networks/${id}`)).not.toHaveProperty("provider:network_type");
  expect(await admin.get(`networks/${id}`)).toHaveProperty("provider:network_type", "geneve");
  for (const network of [
    { "provider:network_type": "vlan" },
    { shared: true },
    { "router:external": true },
  ]) {
    expect(await member.refusal("POST", "networks", { network })).toEqual([403, "PolicyNotAuthorized"]);
  }
});

test("another project finds a network only once it is shared or external, and cannot change it", async () => {
  for (const opening of ["shared", "router:external"]) {
    const { id } = await member.create("networks");
    expect(await stranger.refusal("DELETE", `networks/${id}`)).toEqual([404, "NetworkNotFound"]);
    await admin.update("networks", id, { [opening]: true });
    expect(await stranger.get(`networks?id=${id}&${opening}=true`)).toMatchObject([{ [opening]: true }]);
    expect(await stranger.refusal("DELETE", `networks/${id}`)).toEqual([403, "PolicyNotAuthorized"]);
    await admin.update("networks", id, { [opening]: false });
    expect(await stranger.get(`networks?id=${id}`)).toEqual([]);
  }
});

test("the system's admin acts for a project that it names, and its reader only reads", async () => {
  const system = networkClient(rackwire, await signIn(rackwire, ADMIN, SYSTEM));
  expect(await system.refusal("POST", "networks", { network: {} })).toEqual([400, "HTTPBadRequest"]);
  const { id } = await system.create("networks", { project_id: member.project });
  const reader = networkClient(
    rackwire,
    (await createUser(rackwire, { system: true, roles: ["reader"] })).auth,
  );
  expect(await reader.get(`networks?id=${id}`)).toMatchObject([{ "provider:network_type": "geneve" }]);
  expect(await reader.refusal("DELETE", `networks/${id}`)).toEqual([403, "PolicyNotAuthorized"]);
});

test("of rivals for the default external network, one wins", async () => {
  const network = { "router:external": true, is_default: true };
  const answers = await Promise.all([1, 2, 3].map(() => admin.refusal("POST", "networks", { network })));
  expect(answers.map(([status]) => status).sort()).toEqual([201, 409, 409]);
});

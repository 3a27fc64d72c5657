import { beforeAll, expect, test } from "vitest";
import { assignmentPath, createProject, createUser, SYSTEM, signInWith } from "../../../support/identity.ts";
import { statusOfNodes, useIsolates } from "../deployment.ts";

const { rackwire, rows, addNode } = useIsolates({ rackwire: {} });

let project;
let user;
beforeAll(async () => {
  project = await createProject(rackwire);
  user = await createUser(rackwire, { project, roles: ["manager"] });
});

const create = (fields, { auth } = user, { id } = user) =>
  rackwire.request(
    "POST",
    `/v3/users/${id}/application_credentials`,
    { application_credential: { name: crypto.randomUUID(), ...fields } },
    { auth },
  );
const use = ({ body }, scope = undefined) => {
  const { id, secret } = body.application_credential;
  return signInWith(rackwire, "application_credential", { id, secret }, scope);
};
const roleNames = ({ body }) => body.token.roles.map((role) => role.name);

test("a credential signs in by id or by name, and its secret is shown only once", async () => {
  const made = await create({ name: "named", secret: "chosen" });
  expect((await use(made)).body.token).toMatchObject({
    project: { id: project.id },
    application_credential: { restricted: true },
  });
  const byName = { name: "named", user: { name: user.name, domain: { name: "Default" } }, secret: "chosen" };
  expect((await signInWith(rackwire, "application_credential", byName)).status).toBe(201);
  const { secret: _secret, ...shown } = made.body.application_credential;
  expect((await rackwire.ok("GET", shown.links.self, undefined, user)).application_credential).toEqual(shown);
  expect((await create({ name: "named" })).status).toBe(409);
});

test("one made in the system scope sees the nodes that no project owns", async () => {
  await addNode("unowned");
  const reader = await createUser(rackwire, { system: true, roles: ["reader"] });
  const nodesSeen = async (made) =>
    (await rackwire.ok("GET", "/v1/nodes", undefined, { auth: (await use(made)).auth })).nodes.length;
  expect([await nodesSeen(await create({}, reader, reader)), await nodesSeen(await create({}))]).toEqual([
    1, 0,
  ]);
});

test("a credential with fewer roles has no way back to its user's", async () => {
  const made = await create({ roles: [{ name: "member" }], unrestricted: true });
  const signedIn = await use(made);
  expect(roleNames(signedIn)).toEqual(["member", "reader"]);
  expect((await create({ roles: [{ name: "manager" }] }, signedIn)).status).toBe(400);
  expect(roleNames(await use(await create({}, signedIn)))).toEqual(["member", "reader"]);
  expect((await signInWith(rackwire, "token", { id: signedIn.token }, user.scope)).status).toBe(403);
  expect((await use(made, SYSTEM)).status).toBe(401);
});

test("a restricted credential neither makes nor deletes one", async () => {
  const made = await create({});
  const { auth } = await use(made);
  expect((await create({}, { auth })).status).toBe(403);
  expect(
    (await rackwire.request("DELETE", made.body.application_credential.links.self, undefined, { auth }))
      .status,
  ).toBe(403);
});

test("it holds only those of its roles that the user still has", async () => {
  const holder = await createUser(rackwire, { project, roles: ["member", "reader"] });
  const made = await create({}, holder, holder);
  await rackwire.ok("DELETE", await assignmentPath(rackwire, holder, "member", { project }));
  const signedIn = await use(made);
  expect([roleNames(signedIn), await statusOfNodes(rackwire, signedIn.auth)]).toEqual([["reader"], 200]);
});

test("its tokens end when it does, and then it is refused", async () => {
  const expires_at = new Date(Date.now() + 600_000).toISOString().slice(0, 19);
  const made = await create({ name: "brief", expires_at });
  expect((await use(made)).body.token.expires_at).toBe(`${expires_at}.000000Z`);
  await rows(`update application_credentials set expires_at = ${Date.now()} where name = 'brief'`);
  expect((await use(made)).status).toBe(401);
});

test.each([
  [
    { access_rules: [{ service: "baremetal", method: "GET", path: "/v1/nodes" }] },
    "access rules are not supported",
  ],
  [{ roles: [{ name: "admin" }] }, "do not hold the role admin"],
  [{ expires_at: "2001-01-01T00:00:00" }, "in the past"],
  [{ expires_at: "2999-02-30T00:00:00" }, "expected a time"],
  [{ expires_at: "tomorrow" }, "expected a time"],
])("%j is refused", async (fields, told) => {
  expect(await create(fields)).toMatchObject({ status: 400, error: expect.stringContaining(told) });
});

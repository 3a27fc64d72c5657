import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import {
  assignmentPath,
  createDomain,
  createProject,
  createUser,
  roleId,
  signIn,
  signInWith,
} from "../../../support/identity.ts";
import { basic } from "../../../support/rackwire.ts";
import { statusOfNodes, useIsolates } from "../deployment.ts";

const BOUND_MS = 5000;
const { writer, other, rows } = useIsolates({ writer: {}, other: {} });

/** A user of one domain, with a role of their own on a project of another, signed in every way. */
async function tenant() {
  const [home, domain] = [await createDomain(writer), await createDomain(writer)];
  const project = await createProject(writer, { domain_id: domain.id });
  const { role } = await writer.ok("POST", "/v3/roles", { role: { name: project.name } });
  const implication = `/v3/roles/${role.id}/implies/${await roleId(writer, "reader")}`;
  await writer.ok("PUT", implication);
  const user = await createUser(writer, {
    project,
    roles: [role.name],
    domain_id: home.id,
    default_project_id: project.id,
  });
  const credentials = `/v3/users/${user.id}/application_credentials`;
  // It holds only the implied role, and still depends on the one that implies it.
  const application_credential = { name: "a", roles: [{ name: "reader" }] };
  const { id, secret } = (await writer.ok("POST", credentials, { application_credential }, user))
    .application_credential;
  const ways = {
    token: user.auth,
    credential: (await signInWith(writer, "application_credential", { id, secret })).auth,
    basic: basic(user.id, user.password),
  };
  return { home, domain, project, role, implication, user, ways, credential: `${credentials}/${id}` };
}

const patch = (kind, { id }, fields) => writer.ok("PATCH", `/v3/${kind}s/${id}`, { [kind]: fields });
const remove = (kind, { id }) => writer.ok("DELETE", `/v3/${kind}s/${id}`);

/** What happens, and the ways of signing in that go on working. */
const CASES = {
  "a revoked token": [
    ({ user }) =>
      writer.ok("DELETE", "/v3/auth/tokens", undefined, {
        headers: { "X-Subject-Token": user.auth["X-Auth-Token"] },
      }),
    ["credential", "basic"],
  ],
  "a deleted credential": [({ credential }) => writer.ok("DELETE", credential), ["token", "basic"]],
  "a disabled user": [({ user }) => patch("user", user, { enabled: false }), []],
  "a deleted user": [({ user }) => remove("user", user), []],
  "a password set by an admin": [({ user }) => patch("user", user, { password: "new" }), []],
  "a password changed by its user": [
    ({ user }) =>
      writer.ok(
        "POST",
        `/v3/users/${user.id}/password`,
        { user: { original_password: user.password, password: "new" } },
        { auth: {} },
      ),
    [],
  ],
  "a disabled project": [({ project }) => patch("project", project, { enabled: false }), []],
  "a deleted project": [({ project }) => remove("project", project), []],
  "the user's domain disabled": [({ home }) => patch("domain", home, { enabled: false }), []],
  "the project's domain disabled": [({ domain }) => patch("domain", domain, { enabled: false }), []],
  "a removed assignment": [
    async ({ user, role, project }) =>
      writer.ok("DELETE", await assignmentPath(writer, user, role.name, { project })),
    [],
  ],
  "a deleted role": [({ role }) => remove("role", role), []],
  "a removed implication": [({ implication }) => writer.ok("DELETE", implication), []],
  "a harmless edit": [
    ({ user }) => patch("user", user, { email: "a@example.com" }),
    ["token", "credential", "basic"],
  ],
};

async function working(client, { ways }) {
  const names = [];
  for (const [name, auth] of Object.entries(ways))
    if ((await statusOfNodes(client, auth)) === 200) names.push(name);
  return names;
}

test("a loss of rights holds at once in the isolate that wrote it, and within the bound in another", async () => {
  const tenants = {};
  for (const [name, [act, left]] of Object.entries(CASES)) {
    tenants[name] = await tenant();
    for (const client of [writer, other]) expect(await working(client, tenants[name]), name).toHaveLength(3);
    await act(tenants[name]);
    expect(await working(writer, tenants[name]), name).toEqual(left);
  }
  await sleep(BOUND_MS);
  for (const [name, [, left]] of Object.entries(CASES))
    expect(await working(other, tenants[name]), name).toEqual(left);
}, 180_000);

test("enabling a user again does not bring their old tokens back, and a new one works at once", async () => {
  const { user } = await tenant();
  await patch("user", user, { enabled: false });
  await patch("user", user, { enabled: true });
  expect(await statusOfNodes(writer, user.auth)).toBe(401);
  expect(await statusOfNodes(writer, await signIn(writer, user, user.scope))).toBe(200);
});

test("an isolate that has not heard of a revocation yet still makes no token from the revoked one", async () => {
  const { user } = await tenant();
  expect(await statusOfNodes(other, user.auth)).toBe(200);
  await patch("user", user, { password: "new" });
  expect((await signInWith(other, "token", { id: user.auth["X-Auth-Token"] }, user.scope)).status).toBe(404);
});

test("no token escapes by being issued while the password changes", async () => {
  const { user } = await tenant();
  const issued = [user.auth];
  const keepSigningIn = async (client, method, proof) => {
    const { status, auth } = await signInWith(client, method, proof, user.scope);
    if (status !== 201) return;
    issued.push(auth);
    await keepSigningIn(client, method, proof);
  };
  await Promise.all([
    ...[writer, other].flatMap((client) => [
      keepSigningIn(client, "password", { user: { id: user.id, password: user.password } }),
      keepSigningIn(client, "token", { id: user.auth["X-Auth-Token"] }),
    ]),
    vi
      .waitUntil(() => issued.length > 2, { timeout: 30_000 })
      .then(() => patch("user", user, { password: "new" })),
  ]);
  for (const auth of issued) expect(await statusOfNodes(writer, auth)).toBe(401);
});

test("the sweep prunes revocations whose tokens have all expired, and no others", async () => {
  const ago = (minutes) => Date.now() - minutes * 60_000;
  await rows(`insert into revocations (subject, mark) values ('old', ${ago(71)}), ('young', ${ago(61)})`);
  await writer.ok("POST", "/rackwire/v1/sweep");
  expect(await rows("select subject from revocations where subject in ('old', 'young')")).toEqual([
    { subject: "young" },
  ]);
});

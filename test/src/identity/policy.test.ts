import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import {
  ADMIN,
  ADMIN_PROJECT,
  assignmentPath,
  createDomain,
  createProject,
  createUser,
  signIn,
} from "../../support/identity.ts";
import { useIsolates } from "./deployment.ts";

const { rackwire } = useIsolates({ rackwire: {} });

const status = async ({ auth }, method, path, body = undefined) =>
  (await rackwire.request(method, path, body, { auth })).status;
const give = async (caller, user, role, on) =>
  status(caller, "PUT", await assignmentPath(rackwire, user, role, on));
const setPassword = (caller, user) =>
  status(caller, "PATCH", `/v3/users/${user.id}`, { user: { password: "taken" } });
const defaultDomain = { id: "default" };

let admin;
let adminProject;
let project;
beforeAll(async () => {
  [admin] = (await rackwire.ok("GET", "/v3/users?name=admin")).users;
  [adminProject] = (await rackwire.ok("GET", "/v3/projects?name=admin")).projects;
  project = await createProject(rackwire);
});

test("the admin of the bootstrap's project administers identity", async () => {
  const caller = { auth: await signIn(rackwire, ADMIN, ADMIN_PROJECT) };
  const user = await createUser(rackwire);
  expect([await give(caller, user, "admin", { system: true }), await setPassword(caller, user)]).toEqual([
    204, 200,
  ]);
});

describe.each([
  ["an ordinary project's admin", async () => ({ project, roles: ["admin"] })],
  [
    "the admin of another project named admin",
    async () => ({
      project: await createProject(rackwire, { name: "admin", domain_id: (await createDomain(rackwire)).id }),
      roles: ["admin"],
    }),
  ],
  ["a manager of the bootstrap's project", async () => ({ project: adminProject, roles: ["manager"] })],
  ["the default domain's admin", async () => ({ domain: defaultDomain, roles: ["admin"] })],
  ["the default domain's manager", async () => ({ domain: defaultDomain, roles: ["manager"] })],
  ["a system member", async () => ({ system: true, roles: ["member"] })],
])("%s", (_who, standing) => {
  test("has no way up", async () => {
    const caller = await createUser(rackwire, await standing());
    const elsewhere = await createDomain(rackwire);
    const attempts = {
      systemRole: await give(caller, caller, "admin", { system: true }),
      adminProjectRole: await give(caller, caller, "admin", { project: adminProject }),
      otherDomainRole: await give(caller, caller, "reader", { domain: elsewhere }),
      password: await setPassword(caller, admin),
      deleteAdmin: await status(caller, "DELETE", `/v3/users/${admin.id}`),
      demoteAdmin: await status(
        caller,
        "DELETE",
        await assignmentPath(rackwire, admin, "admin", { project: adminProject }),
      ),
      renameProject: await status(caller, "PATCH", `/v3/projects/${adminProject.id}`, {
        project: { name: "old" },
      }),
      userElsewhere: await status(caller, "POST", "/v3/users", {
        user: { name: "x", domain_id: elsewhere.id },
      }),
      adminCredential: await status(caller, "POST", `/v3/users/${admin.id}/application_credentials`, {
        application_credential: { name: "x" },
      }),
      role: await status(caller, "POST", "/v3/roles", { role: { name: "x" } }),
      catalogue: await status(caller, "POST", "/v3/services", { service: { type: "baremetal" } }),
    };
    expect(Object.entries(attempts).filter(([, answer]) => answer !== 403)).toEqual([]);
  });
});

test("a domain's manager runs that domain, and sees only it", async () => {
  const domain = await createDomain(rackwire);
  const manager = await createUser(rackwire, { domain, domain_id: domain.id, roles: ["manager"] });
  const made = async (kind) =>
    (await rackwire.ok("POST", `/v3/${kind}s`, { [kind]: { name: "own" } }, manager))[kind];
  const [user, own] = [await made("user"), await made("project")];
  expect([
    await give(manager, user, "member", { project: own }),
    await give(manager, user, "admin", { project: own }),
  ]).toEqual([204, 403]);
  expect(await setPassword(manager, user)).toBe(200);

  const listed = (path) => rackwire.ok("GET", `/v3/${path}`, undefined, manager);
  expect((await listed("users?limit=2")).users.map(({ id }) => id)).toEqual([manager.id, user.id]);
  expect((await listed("projects")).projects).toMatchObject([{ id: own.id }]);
  expect((await listed("domains")).domains).toMatchObject([{ id: domain.id }]);
  expect((await listed("role_assignments")).role_assignments).toHaveLength(2);
  expect((await listed("users?domain_id=default")).users).toEqual([]);

  await rackwire.ok("PUT", await assignmentPath(rackwire, user, "admin", { project: own }));
  const domainAdmin = await createUser(rackwire, { domain, domain_id: domain.id, roles: ["admin"] });
  expect([await setPassword(manager, user), await setPassword(domainAdmin, user)]).toEqual([403, 200]);
  await rackwire.ok("PUT", await assignmentPath(rackwire, user, "reader", { project }));
  expect(await setPassword(domainAdmin, user)).toBe(403);
});

test("a project's member sees themselves and their project, and cannot tell what else exists", async () => {
  const member = await createUser(rackwire, { project });
  const paths = [
    `users/${member.id}`,
    `users/${member.id}/projects`,
    `projects/${project.id}`,
    "domains/default",
  ];
  for (const path of paths) expect(await status(member, "GET", `/v3/${path}`), path).toBe(200);
  for (const path of ["users", "projects", "roles", "role_assignments", `users/${admin.id}`, "users/none"]) {
    expect(await status(member, "GET", `/v3/${path}`), path).toBe(403);
  }
});

describe("a project's admin", () => {
  const create = (caller, attributes = {}) =>
    rackwire.request("POST", "/v3/projects", { project: { name: randomUUID(), ...attributes } }, caller);
  const createdBy = async (caller) =>
    (await rackwire.ok("POST", "/v3/projects", { project: { name: randomUUID() } }, caller)).project;
  const showAndDelete = async (caller, { id }) => [
    await status(caller, "GET", `/v3/projects/${id}`),
    await status(caller, "DELETE", `/v3/projects/${id}`),
  ];
  let tenant;
  let member;
  beforeAll(async () => {
    tenant = await createUser(rackwire, { project, roles: ["admin"] });
    member = await createUser(rackwire, { project, roles: ["manager"] });
  });

  test("finds its domain, and creates, shows and deletes a project there", async () => {
    const elsewhere = await createDomain(rackwire);
    expect((await rackwire.ok("GET", "/v3/domains", undefined, tenant)).domains).toMatchObject([
      defaultDomain,
    ]);
    expect((await create(tenant, { domain_id: elsewhere.id })).status).toBe(403);
    expect((await create(member)).status).toBe(403);
    const made = await createdBy(tenant);
    expect(await showAndDelete(member, made)).toEqual([403, 403]);
    expect(await showAndDelete(tenant, made)).toEqual([200, 204]);
  });

  test("cannot reach a project that its project did not create", async () => {
    const neighbour = await createUser(rackwire, {
      project: await createProject(rackwire),
      roles: ["admin"],
    });
    for (const other of [await createProject(rackwire), await createdBy(neighbour), adminProject]) {
      expect(await showAndDelete(tenant, other)).toEqual([403, 403]);
    }
    expect(await showAndDelete(tenant, project)).toEqual([200, 403]);
    expect(await status(tenant, "GET", "/v3/projects")).toBe(403);
  });

  test("gains nothing by creating a project", async () => {
    const made = await createdBy(tenant);
    expect([
      await give(tenant, tenant, "reader", { project: made }),
      await status(tenant, "PATCH", `/v3/projects/${made.id}`, { project: { name: "other" } }),
      (await create(tenant, { is_admin: true })).status,
      (await create(tenant, { id: adminProject.id })).status,
      (await create(tenant, { creator_project_id: adminProject.id })).status,
    ]).toEqual([403, 403, 400, 400, 400]);
    const assigned = await rackwire.ok("GET", `/v3/role_assignments?scope.project.id=${made.id}`);
    expect(assigned.role_assignments).toEqual([]);
  });

  test("cannot delete a project that it created once somebody has a role there", async () => {
    const made = await createdBy(tenant);
    await createUser(rackwire, { project: made });
    expect(await showAndDelete(tenant, made)).toEqual([200, 403]);
  });
});

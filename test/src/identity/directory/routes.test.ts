import { expect, test } from "vitest";
import {
  assignmentPath,
  createDomain,
  createProject,
  createUser,
  roleId,
  signIn,
} from "../../../support/identity.ts";
import { useIsolates } from "../deployment.ts";

const { rackwire, rows } = useIsolates({ rackwire: {} });
const status = async (...request) => (await rackwire.request(...request)).status;

test("a user keeps extra attributes, and shows neither password nor hash", async () => {
  const given = { name: "kept", password: "hunter2", email: "a@example.com", note: "x" };
  const { user } = await rackwire.ok("POST", "/identity/v3/users", { user: given });
  const changed = await rackwire.ok("PATCH", user.links.self, {
    user: { id: user.id, note: null, description: "d" },
  });
  expect(changed.user).toEqual({
    id: expect.stringMatching(/^[0-9a-f]{32}$/),
    name: "kept",
    domain_id: "default",
    enabled: true,
    email: "a@example.com",
    description: "d",
    options: {},
    password_expires_at: null,
    links: { self: `${rackwire.url}/identity/v3/users/${user.id}` },
  });
  await signIn(rackwire, { ...user, password: "hunter2" });
  await rackwire.ok("PATCH", user.links.self, { user: { password: null } });
  await expect(signIn(rackwire, { ...user, password: "hunter2" })).rejects.toThrow("Incorrect");
});

test("a name is unique in its domain, even when asked for at once", async () => {
  const create = (domain_id) => status("POST", "/v3/projects", { project: { name: "twice", domain_id } });
  expect((await Promise.all([create(), create(), create()])).sort()).toEqual([201, 409, 409]);
  expect(await create((await createDomain(rackwire)).id)).toBe(201);
  expect(await status("POST", "/v3/roles", { role: { name: "Admin" } })).toBe(409);
});

test("lists filter and page", async () => {
  const { id } = await createDomain(rackwire);
  for (const [name, tags] of Object.entries({ a: ["x"], b: ["x", "y"], c: [] })) {
    await createProject(rackwire, { domain_id: id, name, tags, enabled: name !== "c" });
  }
  const names = async (query) => {
    let all = "";
    for (let next = `/v3/projects?limit=1&domain_id=${id}&${query}`; next; ) {
      const page = await rackwire.ok("GET", next);
      all += page.projects.map((project) => project.name).join("");
      next = page.links.next;
    }
    return all;
  };
  const queries = [
    "",
    "name=b",
    "enabled=False",
    "tags=x,y",
    "tags-any=x,y",
    "not-tags=x,y",
    "not-tags-any=x",
  ];
  expect(await Promise.all(queries.map(names))).toEqual(["abc", "b", "c", "b", "ab", "ac", "c"]);
});

test.each([
  ["project", { name: "x", parent_id: "another" }, 400],
  ["project", { name: "x", is_domain: true }, 400],
  ["project", { name: "x", is_admin: true }, 400],
  ["project", { name: "x", id: "chosen" }, 400],
  ["project", { name: " " }, 400],
  ["project", { name: "x", domain_id: "none" }, 404],
  ["project", {}, 400],
  ["project", [], 400],
  ["user", { name: "x", options: { multi_factor_auth_enabled: true } }, 400],
  ["user", { name: "x", federated: [] }, 400],
  ["user", { name: "x", password_hash: "chosen" }, 400],
  ["user", { name: "x", password: "" }, 400],
  ["user", { name: "x", enabled: "false" }, 400],
  ["user", { name: "x", note: "x".repeat(20_000) }, 400],
  ["role", { name: "x", domain_id: "default" }, 400],
  ["domain", { name: "x", explicit_domain_id: "all" }, 400],
  ["group", { name: "x" }, 404],
])("what is wrong or unsupported is refused, not ignored (%s, %#)", async (kind, attributes, expected) => {
  expect(await status("POST", `/v3/${kind}s`, { [kind]: attributes })).toBe(expected);
});

test.each([
  "users?unique_id=x",
  "users?constructor=x",
  "users?limit=0",
  "users?marker=none",
  "role_assignments?x=1",
])("the list %s is refused", async (path) => expect(await status("GET", `/v3/${path}`)).toBe(400));

test("the standard roles are immutable", async () => {
  const path = `/v3/roles/${await roleId(rackwire, "member")}`;
  expect([await status("DELETE", path), await status("PATCH", path, { role: { name: "x" } })]).toEqual([
    403, 403,
  ]);
});

test("assignments are checked and listed as given, or with their implied roles and names", async () => {
  const project = await createProject(rackwire);
  const user = await createUser(rackwire, { project, roles: ["member", "member"] });
  const held = async (role) => status("HEAD", await assignmentPath(rackwire, user, role, { project }));
  expect([await held("member"), await held("reader")]).toEqual([204, 404]);
  const list = async (query) =>
    (await rackwire.ok("GET", `/v3/role_assignments?user.id=${user.id}&${query}`)).role_assignments;
  expect(await list("")).toMatchObject([{ scope: { project: { id: project.id } }, user: { id: user.id } }]);
  expect(await list("scope.system=all")).toEqual([]);
  const domain = { id: "default", name: "Default" };
  expect(await list(`effective&include_names=True&role.id=${await roleId(rackwire, "reader")}`)).toEqual([
    {
      scope: { project: { id: project.id, name: project.name, domain } },
      user: { id: user.id, name: user.name, domain },
      role: { id: expect.any(String), name: "reader" },
      links: { assignment: rackwire.url + (await assignmentPath(rackwire, user, "member", { project })) },
    },
  ]);
});

test("roles may imply each other in a circle, but none may imply admin", async () => {
  const ids = [];
  for (const name of ["one", "two"])
    ids.push((await rackwire.ok("POST", "/v3/roles", { role: { name } })).role.id);
  for (const [prior, implied] of [ids, ids.toReversed()])
    await rackwire.ok("PUT", `/v3/roles/${prior}/implies/${implied}`);
  const user = await createUser(rackwire, { system: true, roles: ["one"] });
  expect(
    (await rackwire.ok("GET", `/v3/role_assignments?effective&user.id=${user.id}`)).role_assignments,
  ).toHaveLength(2);
  expect(await status("PUT", `/v3/roles/${ids[0]}/implies/${await roleId(rackwire, "admin")}`)).toBe(403);
});

test.each(["domain", "project", "user", "role"])(
  "deleting a %s leaves nothing that refers to it",
  async (kind) => {
    const domain = await createDomain(rackwire);
    const project = await createProject(rackwire, { domain_id: domain.id });
    const { role } = await rackwire.ok("POST", "/v3/roles", { role: { name: project.name } });
    await rackwire.ok("PUT", `/v3/roles/${role.id}/implies/${await roleId(rackwire, "reader")}`);
    const holder = { project, roles: [role.name], default_project_id: project.id };
    const user = await createUser(rackwire, { ...holder, domain_id: domain.id });
    for (const each of [user, await createUser(rackwire, holder)]) {
      await rackwire.ok("PUT", await assignmentPath(rackwire, each, "reader", { domain }));
      await rackwire.ok(
        "POST",
        `/v3/users/${each.id}/application_credentials`,
        { application_credential: { name: "a" } },
        each,
      );
    }

    const { id } = { domain, project, user, role }[kind];
    if (kind === "domain") {
      expect(await status("DELETE", `/v3/domains/${id}`)).toBe(403);
      await rackwire.ok("PATCH", `/v3/domains/${id}`, { domain: { enabled: false } });
    }
    expect(await status("DELETE", `/v3/${kind}s/${id}`)).toBe(204);
    const gone = new RegExp(kind === "domain" ? `${id}|${project.id}|${user.id}` : id);
    for (const table of "domains projects users roles role_assignments implied_roles application_credentials".split(
      " ",
    )) {
      expect(JSON.stringify(await rows(`select * from ${table}`)), table).not.toMatch(gone);
    }
  },
);

/**
 * Projects and users for tests.
 *
 * @example
 * const project = await createProject(rackwire);
 * const { auth } = await createUser(rackwire, { project, roles: ["member"] });
 * await rackwire.request("GET", "/v1/nodes", undefined, { auth });
 */
import { randomUUID } from "node:crypto";
import { ADMIN_PASSWORD } from "./rackwire.ts";

export const SYSTEM = { system: { all: true } };
export const ADMIN = { name: "admin", domain: { id: "default" }, password: ADMIN_PASSWORD };
export const ADMIN_PROJECT = { project: { name: "admin", domain: { id: "default" } } };

const uniqueName = (kind) => `${kind}-${randomUUID().slice(0, 8)}`;

/** The answer to a sign-in, with the token as `token` and the headers that carry it as `auth`. */
export async function signInWith(rackwire, method, proof, scope = undefined) {
  const body = { auth: { identity: { methods: [method], [method]: proof }, scope } };
  const answer = await rackwire.request("POST", "/v3/auth/tokens", body, { auth: {} });
  const token = answer.headers.get("X-Subject-Token");
  return { ...answer, token, auth: { "X-Auth-Token": token } };
}

/** `{ "X-Auth-Token": ... }` for the user, which has a `password`, and an `id` or a `name` and a `domain`. */
export async function signIn(rackwire, { id, name, domain, password }, scope = undefined) {
  const answer = await signInWith(rackwire, "password", { user: { id, name, domain, password } }, scope);
  if (answer.status !== 201) throw new Error(`${name ?? id} cannot sign in: ${answer.error}`);
  return answer.auth;
}

export const createDomain = async (rackwire, fields = {}) =>
  (await rackwire.ok("POST", "/v3/domains", { domain: { name: uniqueName("domain"), ...fields } })).domain;

export const createProject = async (rackwire, fields = {}) =>
  (await rackwire.ok("POST", "/v3/projects", { project: { name: uniqueName("project"), ...fields } }))
    .project;

export const roleId = async (rackwire, name) =>
  (await rackwire.ok("GET", `/v3/roles?name=${name}`)).roles[0].id;

/** The path of a role assignment. `on` is `{ project }`, `{ domain }` or `{ system: true }`. */
export async function assignmentPath(rackwire, user, role, { project = undefined, domain = undefined } = {}) {
  const on = project ? `projects/${project.id}` : domain ? `domains/${domain.id}` : "system";
  return `/v3/${on}/users/${user.id}/roles/${await roleId(rackwire, role)}`;
}

/**
 * A new user who holds `roles` on the `project`, the `domain` or the `system`, with `auth` for a token there.
 * With none of the three, the user holds nothing and the token is unscoped. Other fields go to the user.
 */
export async function createUser(rackwire, wanted = {}) {
  const { project, domain, system, roles = ["member"], ...fields } = wanted;
  const given = { name: uniqueName("user"), password: uniqueName("password"), ...fields };
  const { user } = await rackwire.ok("POST", "/v3/users", { user: given });
  const scope = project
    ? { project: { id: project.id } }
    : domain
      ? { domain: { id: domain.id } }
      : system && SYSTEM;
  for (const role of scope ? roles : [])
    await rackwire.ok("PUT", await assignmentPath(rackwire, user, role, wanted));
  const made = { ...user, password: given.password, scope };
  return { ...made, auth: await signIn(rackwire, made, scope) };
}

/** The callers, made in Rackwire's identity service, and how each server is told who is calling. */
import { LabError } from "../../lab/lab-error.ts";
import { at, type Request, Server, succeeded } from "../differential/server.ts";
import type { Caller } from "./vocabulary.ts";

type HeaderMap = Record<string, string>;

/** Only a service may make, activate and delete a port's bindings. */
type Name = Caller | "service";

export interface Identity {
  project: string;
  rackwire: HeaderMap;
  /** What keystonemiddleware would make of the same token. */
  upstream: HeaderMap;
}

export async function createCallers(url: string, password: string): Promise<Record<Name, Identity>> {
  const keystone = new Server(`${url}/identity/v3`, () => ({}));
  async function send(method: string, path: string, body?: unknown, headers?: HeaderMap) {
    const answer = await keystone.send({ method, path, version: null, body, headers });
    if (!succeeded(answer)) throw new LabError(`${method} ${path} gave ${JSON.stringify(answer.body)}`);
    return answer;
  }

  async function signIn(name: Name): Promise<Identity> {
    const named = { name, domain: { id: "default" } };
    const identity = { methods: ["password"], password: { user: { ...named, password } } };
    const auth = { identity, scope: { project: named } };
    const { body, headers } = await send("POST", "/auth/tokens", { auth });
    const project = String(at(body, "token.project.id"));
    const roles = [at(body, "token.roles")].flat().map((role) => at(role, "name"));
    return {
      project,
      rackwire: { "X-Auth-Token": headers.get("X-Subject-Token") ?? "" },
      upstream: {
        "X-User-Id": String(at(body, "token.user.id")),
        "X-Project-Id": project,
        "X-Roles": roles.join(),
      },
    };
  }

  const admin = await signIn("admin");
  const idOf = async (where: string, method: string, path: string, body?: unknown) =>
    at((await send(method, path, body, admin.rackwire)).body, `${where}.id`);

  async function newUser(name: Name, roleName: string): Promise<Identity> {
    const role = await idOf("roles.0", "GET", `/roles?name=${roleName}`);
    const project = await idOf("project", "POST", "/projects", { project: { name } });
    const user = await idOf("user", "POST", "/users", { user: { name, password } });
    await send("PUT", `/projects/${project}/users/${user}/roles/${role}`, undefined, admin.rackwire);
    return signIn(name);
  }

  return {
    admin,
    member: await newUser("member", "member"),
    other: await newUser("other", "member"),
    service: await newUser("service", "service"),
  };
}

export const projectsOf = ({ admin, member, other }: Record<Caller, Identity>) => ({
  admin: admin.project,
  member: member.project,
  other: other.project,
});

export const headersFor =
  (callers: Record<string, Identity>, server: "upstream" | "rackwire") => (caller: Request["version"]) =>
    callers[String(caller)]?.[server] ?? {};

/** Only a service may set a port's `binding:profile`. */
export async function makeAdminService(url: string, password: string): Promise<void> {
  const keystone = new Server(`${url}/identity/v3`, () => ({
    Authorization: `Basic ${btoa(`admin:${password}`)}`,
  }));
  const pathOf = async (kind: string, name: string) => {
    const { body } = await keystone.send({ method: "GET", path: `/${kind}?name=${name}`, version: null });
    return `/${kind}/${at(body, `${kind}.0.id`)}`;
  };
  const parts = [pathOf("projects", "admin"), pathOf("users", "admin"), pathOf("roles", "service")];
  await keystone.send({ method: "PUT", path: (await Promise.all(parts)).join(""), version: null });
}

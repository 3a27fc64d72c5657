/** The identity API's tokens. */
import { hasStatus } from "../api/errors.ts";
import { send } from "../api/send.ts";

const TOKENS = "/v3/auth/tokens";

export interface Named {
  id: string;
  name: string;
}

export interface Token {
  secret: string;
  user: Named;
  roles: string[];
  /** Null in the system's scope, and with none. */
  project: Named | null;
  /** On this browser's clock, which may differ from the server's. Null if it is not known. */
  expiresAt: number | null;
}

/** For a caller whose roles cannot be asked for: every action is offered, and the server decides. */
export const ANY_ROLE = { roles: ["admin", "manager", "member", "reader"], expiresAt: null };

interface TokenBody {
  token: { user: Named; roles?: Named[]; project?: Named; issued_at: string; expires_at: string };
}

async function issue(identity: object, scope: unknown): Promise<Token> {
  const { body, headers } = await send<TokenBody>("POST", `${TOKENS}?nocatalog`, {
    auth: { identity, scope },
  });
  const { user, roles = [], project, issued_at, expires_at } = body.token;
  return {
    secret: headers.get("X-Subject-Token") ?? "",
    user: { id: user.id, name: user.name },
    roles: roles.map(({ name }) => name),
    project: project ? { id: project.id, name: project.name } : null,
    expiresAt: Date.now() + Date.parse(expires_at) - Date.parse(issued_at),
  };
}

export const passwordToken = (name: string, password: string, domain: string) =>
  issue(
    { methods: ["password"], password: { user: { name, password, domain: { name: domain } } } },
    "unscoped",
  );

export const SYSTEM = "system";

/** `scope` is `SYSTEM` or a project's id. The token ends with its parent. */
export const scopedToken = (parent: string, scope: string) =>
  issue(
    { methods: ["token"], token: { id: parent } },
    scope === SYSTEM ? { system: { all: true } } : { project: { id: scope } },
  );

export async function scopesOf(secret: string): Promise<Named[]> {
  const options = { headers: { "X-Auth-Token": secret } };
  const [{ body: system }, { body: own }] = await Promise.all([
    send<{ system: unknown[] }>("GET", "/v3/auth/system", undefined, options),
    send<{ projects: Named[] }>("GET", "/v3/auth/projects", undefined, options),
  ]);
  const projects = own.projects.toSorted((a, b) => a.name.localeCompare(b.name));
  return [...(system.system.length ? [{ id: SYSTEM, name: "Whole system" }] : []), ...projects];
}

const aboutItself = (method: string) => (secret: string) =>
  send(method, `${TOKENS}?nocatalog`, undefined, {
    headers: { "X-Auth-Token": secret, "X-Subject-Token": secret },
  });

export const validateToken = aboutItself("GET");
export const revokeToken = aboutItself("DELETE");

/** An outside Keystone is on another origin, so all that can be learnt of its token is the project. */
export async function outsideToken(secret: string): Promise<Token> {
  const options = { headers: { "X-Auth-Token": secret } };
  const id = await send<{ project: { project_id: string } }>(
    "GET",
    "/v2.0/quotas/project",
    undefined,
    options,
  ).then(
    ({ body }) => body.project.project_id,
    // A good token, of no project.
    (error) => (hasStatus(error, 400) ? null : Promise.reject(error)),
  );
  return {
    ...ANY_ROLE,
    secret,
    user: { id: "token", name: "Keystone user" },
    project: id ? { id, name: id } : null,
  };
}

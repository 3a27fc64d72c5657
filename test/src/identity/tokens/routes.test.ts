import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { hmacKeys } from "../../../../src/secrets/sealing.ts";
import {
  ADMIN,
  ADMIN_PROJECT,
  createDomain,
  createProject,
  createUser,
  SYSTEM,
  signIn,
  signInWith,
} from "../../../support/identity.ts";
import { newKey, statusOfNodes, useIsolates } from "../deployment.ts";

const [oldKey, nextKey] = [newKey(), newKey()];
const { rackwire, rotating, rotated } = useIsolates({
  rackwire: { RACKWIRE_SECRET_KEYS: oldKey },
  rotating: { RACKWIRE_SECRET_KEYS: `${nextKey},${oldKey}` },
  rotated: { RACKWIRE_SECRET_KEYS: nextKey },
});

const asAdmin = (scope) => signInWith(rackwire, "password", { user: ADMIN }, scope);
const rescope = (id, scope) => signInWith(rackwire, "token", { id }, scope);
const onToken = (method, token, auth = undefined) =>
  rackwire.request(method, "/v3/auth/tokens", undefined, { auth, headers: { "X-Subject-Token": token } });

/** The token, signed again with the real key and other claims. */
async function resigned(token, changes) {
  const [key] = await hmacKeys({ RACKWIRE_SECRET_KEYS: oldKey }, "rackwire token signing");
  return new SignJWT({ ...decodeJwt(token), ...changes }).setProtectedHeader({ alg: "HS256" }).sign(key);
}

test("a user or a project that is named with no domain is the default domain's, and no other's", async () => {
  const byName = ({ name, password }, scope) =>
    signInWith(rackwire, "password", { user: { name, password } }, scope);
  expect((await byName(ADMIN, { project: { name: "admin" } })).body.token.project.name).toBe("admin");
  const stranger = await createUser(rackwire, { domain_id: (await createDomain(rackwire)).id });
  expect((await byName(stranger, "unscoped")).status).toBe(401);
});

test("the version documents link to the form of URL that was asked", async () => {
  const root = await rackwire.request("GET", "/identity", undefined, { auth: {} });
  expect([root.status, root.body.versions.values[0].links[0].href]).toEqual([
    300,
    `${rackwire.url}/identity/v3/`,
  ]);
  expect((await rackwire.ok("GET", "/v3", undefined, { auth: {} })).version.links[0].href).toBe(
    `${rackwire.url}/v3/`,
  );
});

test("a project token has the implied roles and the catalogue, and validates to the same document", async () => {
  const { status, body, token } = await asAdmin(ADMIN_PROJECT);
  expect(status).toBe(201);
  expect(body.token.roles.map((role) => role.name)).toEqual(["admin", "manager", "member", "reader"]);
  expect(body.token.project).toMatchObject({ name: "admin", domain: { id: "default", name: "Default" } });
  expect(body.token.catalog.map((service) => service.type)).toEqual(
    expect.arrayContaining(["identity", "baremetal"]),
  );
  expect((await onToken("GET", token)).body).toEqual(body);
  expect(await onToken("HEAD", token)).toMatchObject({ status: 200, text: "" });
});

test("with no scope, a user gets their default project only if they have a role on it", async () => {
  const project = await createProject(rackwire);
  const member = await createUser(rackwire, { project, default_project_id: project.id });
  const outsider = await createUser(rackwire, { default_project_id: project.id });
  const projectOf = async ({ id, password }, scope) =>
    (await signInWith(rackwire, "password", { user: { id, password } }, scope)).body.token.project?.id;
  expect([await projectOf(member), await projectOf(member, "unscoped"), await projectOf(outsider)]).toEqual([
    project.id,
    undefined,
    undefined,
  ]);
  await expect(signIn(rackwire, outsider, member.scope)).rejects.toThrow("no role");
  await expect(signIn(rackwire, member, SYSTEM)).rejects.toThrow("no role");
});

test("an unscoped token lists where its user may go, and is refused by the other APIs", async () => {
  const domain = await createDomain(rackwire);
  const user = await createUser(rackwire, { domain });
  const auth = await signIn(rackwire, user);
  const own = (what) => rackwire.request("GET", `/v3/auth/${what}`, undefined, { auth });
  expect((await own("domains")).body.domains).toMatchObject([{ id: domain.id }]);
  expect([(await own("projects")).body.projects, (await own("system")).body.system]).toEqual([[], []]);
  expect((await own("catalog")).status).toBe(403);
  expect(await statusOfNodes(rackwire, auth)).toBe(401);
  expect((await rackwire.request("GET", "/rackwire/v1/bridges", undefined, { auth })).status).toBe(401);
});

describe("a token is refused", () => {
  let good;
  beforeAll(async () => {
    good = (await asAdmin(SYSTEM)).token;
    expect(await statusOfNodes(rackwire, { "X-Auth-Token": await resigned(good, {}) })).toBe(200);
  });
  const withClaims = (changes) =>
    good.replace(
      /\..*\./,
      `.${Buffer.from(JSON.stringify({ ...decodeJwt(good), ...changes })).toString("base64url")}.`,
    );

  test.each([
    ["once it has expired", () => resigned(good, { exp: Math.floor(Date.now() / 1000) })],
    [
      "once it has expired, though it was good when last seen",
      async () => {
        const exp = Math.ceil(Date.now() / 1000) + 2;
        const token = await resigned(good, { exp });
        expect(await statusOfNodes(rackwire, { "X-Auth-Token": token })).toBe(200);
        await vi.waitUntil(() => Date.now() > exp * 1000, { timeout: 10_000 });
        return token;
      },
    ],
    ["with altered claims", () => withClaims({ exp: 9e9 })],
    [
      "with a signature altered in its spare bits",
      () => good.slice(0, -1) + String.fromCharCode(good.charCodeAt(good.length - 1) + 1),
    ],
    ["with no signature", () => new UnsecuredJWT(decodeJwt(good)).encode()],
    ["if it is no token at all", () => `a.b.${"A".repeat(43)}`],
  ])("%s", async (_when, make) => {
    const token = await make();
    expect(await statusOfNodes(rackwire, { "X-Auth-Token": token })).toBe(401);
    expect([(await onToken("GET", token)).status, (await rescope(token, SYSTEM)).status]).toEqual([404, 404]);
  });
});

test("a token made from another expires with it", async () => {
  const exp = Math.floor(Date.now() / 1000) + 100;
  const { body } = await rescope(await resigned((await asAdmin()).token, { exp }), SYSTEM);
  expect([Date.parse(body.token.expires_at), body.token.methods]).toEqual([
    exp * 1000,
    ["token", "password"],
  ]);
});

test("revoking a token revokes those made from it, and not the one that it was made from", async () => {
  const line = [await asAdmin(SYSTEM)];
  for (let made = 0; made < 3; made++) line.push(await rescope(line[made].token, SYSTEM));
  expect((await onToken("DELETE", line[1].token, line[1].auth)).status).toBe(204);
  expect(await Promise.all(line.map(({ auth }) => statusOfNodes(rackwire, auth)))).toEqual([
    200, 401, 401, 401,
  ]);
});

test("only its user or an admin revokes a token, and a service may validate it", async () => {
  const project = await createProject(rackwire);
  const { token } = await asAdmin(SYSTEM);
  const tenant = await createUser(rackwire, { project, roles: ["admin"] });
  const service = await createUser(rackwire, { project, roles: ["service"] });
  const statuses = async ({ auth }) => [
    (await onToken("GET", token, auth)).status,
    (await onToken("DELETE", token, auth)).status,
  ];
  expect([await statuses(tenant), await statuses(service)]).toEqual([
    [403, 403],
    [200, 403],
  ]);
});

test("the first key signs and all verify, so tokens outlast a rotation until their key is dropped", async () => {
  const [before, during] = [await signIn(rackwire, ADMIN, SYSTEM), await signIn(rotating, ADMIN, SYSTEM)];
  expect(await statusOfNodes(rotating, before)).toBe(200);
  expect([await statusOfNodes(rotated, before), await statusOfNodes(rotated, during)]).toEqual([401, 200]);
});

test.each([
  [{}, 400],
  [{ auth: { identity: { methods: ["password"] } } }, 400],
  [{ auth: { identity: { methods: ["password"], password: { user: { ...ADMIN, domain: {} } } } } }, 400],
  [
    {
      auth: {
        identity: { methods: ["password"], password: { user: ADMIN } },
        scope: { "OS-TRUST:trust": {} },
      },
    },
    400,
  ],
  [
    {
      auth: {
        identity: { methods: ["password"], password: { user: ADMIN } },
        scope: { ...SYSTEM, ...ADMIN_PROJECT },
      },
    },
    400,
  ],
  [{ auth: { identity: { methods: ["password", "totp"], password: { user: ADMIN } } } }, 401],
  [{ auth: { identity: { methods: [] } } }, 401],
])("a sign-in that is malformed or unsupported is refused in Keystone's format (%#)", async (body, code) => {
  const answer = await rackwire.request("POST", "/identity/v3/auth/tokens", body, { auth: {} });
  expect([answer.status, answer.body.error]).toEqual([
    code,
    { code, title: expect.any(String), message: expect.any(String) },
  ]);
});

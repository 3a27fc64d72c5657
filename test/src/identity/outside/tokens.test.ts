import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashSync } from "bcryptjs";
import { afterAll, afterEach, describe, expect, it } from "vitest";
import { launch } from "../../../support/process.ts";
import { ADMIN_PASSWORD, basic, useRackwire } from "../../../support/rackwire.ts";
import { inProject, inSystem, MockKeystone, SERVICE_PASSWORD } from "./mock-keystone.ts";

const REVOCATION_BOUND_MS = 5000;

const keystone = await new MockKeystone().start();
afterAll(() => keystone.stop());
afterEach(() => {
  keystone.fault = undefined;
});

const account = (password) => ({
  RACKWIRE_KEYSTONE_USERNAME: "rackwire",
  RACKWIRE_KEYSTONE_PASSWORD: password,
});
const useOutside = (env) => useRackwire(["--no-demo", "--keystone-url", keystone.url], env);
const using = (token) => ({ auth: { "X-Auth-Token": token } });
const newAdmin = (more = {}) => keystone.issue(inSystem, ["admin", "member", "reader"], more);

describe.each([
  ["a service account", account(SERVICE_PASSWORD)],
  ["the token itself", {}],
])("validating with %s", (_how, env) => {
  const rackwire = useOutside(env);
  const list = (token) => rackwire.request("GET", "/v1/nodes", undefined, using(token));

  it("gives a token the rights of its scope and roles", async () => {
    const admin = using(newAdmin());
    await rackwire.enrol({ name: "theirs", owner: "p1" }, admin);
    await rackwire.enrol({ name: "other" }, admin);
    const reader = keystone.issue(inProject("p1"), ["reader"]);
    expect((await list(reader)).body.nodes.map((node) => node.name)).toEqual(["theirs"]);
    expect((await rackwire.request("DELETE", "/v1/nodes/theirs", undefined, using(reader))).status).toBe(403);
  });

  it("remembers a token for a moment, and refuses it within the bound once it is revoked", async () => {
    const token = newAdmin();
    for (let call = 0; call < 5; call++) expect((await list(token)).status).toBe(200);
    expect(keystone.seen.filter(({ subject }) => subject === token).length).toBeLessThan(5);
    keystone.tokens.delete(token);
    await sleep(REVOCATION_BOUND_MS);
    expect((await list(token)).status).toBe(401);
  });

  it.each([
    ["missing", () => ""],
    ["unknown", () => "unknown"],
    ["malformed", () => "two wörds"],
    ["unscoped", () => keystone.issue(undefined, [])],
    ["expired", () => newAdmin({ expires_at: "2020-01-01T00:00:00.000000Z" })],
    ["limited by access rules", () => newAdmin({ application_credential: { access_rules: [{}] } })],
  ])("refuses a token that is %s, and names Keystone", async (_what, token) => {
    const { status, headers } = await list(token());
    expect([status, headers.get("WWW-Authenticate")]).toEqual([401, `Keystone uri="${keystone.url}"`]);
  });

  it.each([
    ["drops the connection", (response) => response.destroy(), "does not answer"],
    ["fails", (response) => response.writeHead(500).end(), "answered 500"],
    [
      "is some other server",
      (response) => response.writeHead(404).end("<html>"),
      "Check RACKWIRE_KEYSTONE_URL",
    ],
    ["answers with no token", (response) => response.end("{}"), "no token document"],
    [
      "forbids validation",
      (response) => response.writeHead(403).end('{"error":{"code":403}}'),
      "does not let",
    ],
    ["redirects", (response) => response.writeHead(307, { Location: "/moved" }).end(), "not followed"],
  ])("answers 503 while Keystone %s, and recovers", async (_what, fault, told) => {
    await list(newAdmin());
    const token = newAdmin();
    keystone.fault = fault;
    expect(await list(token)).toMatchObject({ status: 503, error: expect.stringContaining(told) });
    expect(keystone.seen.map(({ path }) => path)).not.toContain("/moved");
    keystone.fault = undefined;
    expect((await list(token)).status).toBe(200);
  });

  it("goes on when Keystone has forgotten every token, its own too", async () => {
    keystone.tokens.clear();
    expect((await list(newAdmin())).status).toBe(200);
    expect(rackwire.process.output()).not.toMatch(/gAAAA|service secret/);
  });
});

describe("with a service account that Keystone refuses", () => {
  const rackwire = useOutside(account("wrong"));

  it("answers 503, and does not try the password on every request", async () => {
    keystone.seen.length = 0;
    for (let call = 0; call < 3; call++) {
      const answer = await rackwire.request("GET", "/v1/nodes", undefined, using(newAdmin()));
      expect(answer).toMatchObject({ status: 503, error: expect.stringContaining("service account") });
    }
    expect(keystone.seen).toHaveLength(1);
  });
});

describe("the rest of Rackwire", () => {
  const rackwire = useOutside({});

  it("has its embedded sign-in off, and says where to go", async () => {
    const answer = await rackwire.request("POST", "/v3/auth/tokens", {}, { auth: {} });
    expect(answer).toMatchObject({ status: 404, error: expect.stringContaining(keystone.url) });
    const refusal = await rackwire.request("GET", "/v1/nodes", undefined, {
      auth: basic("admin", ADMIN_PASSWORD),
    });
    expect(refusal.status).toBe(401);
  });

  it("points the banner and clouds.yaml at that Keystone, with no password", () => {
    for (const text of [
      rackwire.process.output(),
      readFileSync(join(rackwire.state, "clouds.yaml"), "utf8"),
    ]) {
      expect(text).toContain(keystone.url);
      expect(text).not.toContain(ADMIN_PASSWORD);
    }
  });

  it("keeps imported users working while Keystone is down", async () => {
    const content = `spare:${hashSync("key", 4)}`;
    await rackwire.ok("PUT", "/rackwire/v1/htpasswd", { content }, using(newAdmin()));
    keystone.fault = (response) => response.destroy();
    expect(
      (await rackwire.request("GET", "/v1/nodes", undefined, { auth: basic("spare", "key") })).status,
    ).toBe(200);
  });
});

it.each([
  [["--keystone-url", "keystone:5000"], {}, "must be like https://"],
  [[], account("x"), "so RACKWIRE_KEYSTONE_URL must be too"],
  [
    ["--keystone-url", keystone.url],
    { RACKWIRE_KEYSTONE_USERNAME: "a" },
    "so RACKWIRE_KEYSTONE_PASSWORD must be too",
  ],
  [["--keystone-url", keystone.url, "--auth", "noauth"], {}, "noauth"],
])("refuses to start with %j and %j", async (args, env, told) => {
  const { code, output } = await launch("rackwire", ["serve", "--port", "0", ...args], { env }).ended;
  expect([code, output]).toEqual([1, expect.stringContaining(told)]);
});

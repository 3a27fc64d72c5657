import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../cli/cloud.ts";
import { createUser } from "../support/identity.ts";
import { launch } from "../support/process.ts";
import { ADMIN_PASSWORD, useRackwire } from "../support/rackwire.ts";

const rackwire = useRackwire();
const BRIDGES = "/rackwire/v1/bridges";
const printed = () => join(rackwire.state, "clouds.yaml");
const reach = async (env) => (await connect(env)).request("GET", BRIDGES);
const byPassword = (name, password) => ({
  OS_AUTH_URL: `${rackwire.url}/identity`,
  OS_USERNAME: name,
  OS_PASSWORD: password,
  OS_SYSTEM_SCOPE: "all",
});

test("the printed file has a cloud in the system scope, and one in the project admin", async () => {
  expect(await reach({ OS_CLIENT_CONFIG_FILE: printed() })).toHaveProperty("bridges");
  const inProject = { OS_CLIENT_CONFIG_FILE: printed(), OS_CLOUD: "rackwire-project" };
  await expect(reach(inProject)).rejects.toThrow("denied");
  expect(await (await connect(inProject)).request("GET", "/v3/users")).toHaveProperty("users");
});

test("the variables sign in by password, application credential, token or Basic", async () => {
  const user = await createUser(rackwire, { system: true, roles: ["reader"] });
  const { id, secret } = (
    await rackwire.ok(
      "POST",
      `/v3/users/${user.id}/application_credentials`,
      { application_credential: { name: "a" } },
      user,
    )
  ).application_credential;
  const [OS_AUTH_URL, OS_ENDPOINT, OS_TOKEN] = [
    `${rackwire.url}/v3/`,
    `${rackwire.url}/baremetal`,
    user.auth["X-Auth-Token"],
  ];
  for (const env of [
    byPassword(user.name, user.password),
    {
      OS_AUTH_URL,
      OS_AUTH_TYPE: "v3applicationcredential",
      OS_APPLICATION_CREDENTIAL_ID: id,
      OS_APPLICATION_CREDENTIAL_SECRET: secret,
    },
    { OS_AUTH_URL, OS_TOKEN, OS_SYSTEM_SCOPE: "all" },
    { OS_ENDPOINT, OS_TOKEN },
    { OS_ENDPOINT, OS_AUTH_TYPE: "http_basic", OS_USERNAME: user.name, OS_PASSWORD: user.password },
  ]) {
    expect(await reach(env)).toHaveProperty("bridges");
  }
});

test.each([
  [{ OS_SYSTEM_SCOPE: "" }, "has no scope"],
  [{ OS_PROJECT_NAME: "admin" }, "Keep one of them"],
  [{ OS_PASSWORD: "" }, "OS_PASSWORD is not set"],
  [{ OS_REGION_NAME: "Mars" }, "in the region Mars"],
  [{ OS_AUTH_TYPE: "v3oidcpassword" }, "is not supported"],
  [{ OS_AUTH_URL: "localhost:8787" }, "must be an http or https URL"],
])("%j is explained", async (changes, told) => {
  await expect(reach({ ...byPassword("admin", ADMIN_PASSWORD), ...changes })).rejects.toThrow(told);
});

test("a password may be in secure.yaml, and stays text", async () => {
  const user = await createUser(rackwire, { system: true, roles: ["reader"], password: "0123" });
  const [OS_CLIENT_CONFIG_FILE, OS_CLIENT_SECURE_FILE] = ["own.yaml", "hidden.yaml"].map((name) =>
    join(rackwire.state, name),
  );
  writeFileSync(
    OS_CLIENT_CONFIG_FILE,
    `clouds: {rackwire: {auth: {auth_url: "${rackwire.url}", username: ${user.name}, system_scope: all}}}`,
  );
  writeFileSync(OS_CLIENT_SECURE_FILE, "clouds: {rackwire: {auth: {password: 0123}}}");
  expect(await reach({ OS_CLIENT_CONFIG_FILE, OS_CLIENT_SECURE_FILE })).toHaveProperty("bridges");
});

test("the client signs in again when its token stops working", async () => {
  const user = await createUser(rackwire, { system: true, roles: ["reader"] });
  const client = await connect(byPassword(user.name, user.password));
  for (const enabled of [false, true])
    await rackwire.ok("PATCH", `/v3/users/${user.id}`, { user: { enabled } });
  expect(await client.request("GET", BRIDGES)).toHaveProperty("bridges");
});

test("a password that the operator gave is in clouds.yaml, and not in the copy that is printed", async () => {
  const output = rackwire.process.output();
  expect(output).not.toContain(ADMIN_PASSWORD);
  expect(readFileSync(printed(), "utf8")).toContain(ADMIN_PASSWORD);
  const copy = join(rackwire.state, "copy.yaml");
  writeFileSync(copy, output.slice(output.indexOf("  clouds:")));
  expect(await reach({ OS_CLIENT_CONFIG_FILE: copy, OS_PASSWORD: ADMIN_PASSWORD })).toHaveProperty("bridges");
});

test("a password that was changed is kept no more, and --reset-admin recovers a lost one", async () => {
  const [{ id }] = (await rackwire.ok("GET", "/v3/users?name=admin")).users;
  await rackwire.ok("PATCH", `/v3/users/${id}`, { user: { password: "changed" } });
  await rackwire.kill("SIGTERM");
  await rackwire.start();
  expect(rackwire.process.output() + readFileSync(printed(), "utf8")).not.toContain(ADMIN_PASSWORD);
  await expect(reach({ OS_CLIENT_CONFIG_FILE: printed() })).rejects.toThrow("Set OS_PASSWORD");
  expect(await reach({ OS_CLIENT_CONFIG_FILE: printed(), OS_PASSWORD: "changed" })).toHaveProperty("bridges");

  await rackwire.kill("SIGTERM");
  const reset = launch("rackwire", [
    "serve",
    "--port",
    "0",
    "--tls-port",
    "0",
    "--state",
    rackwire.state,
    "--no-bridge",
    "--reset-admin",
  ]);
  onTestFinished(() => reset.kill());
  await reset.waitFor(/with the password ([0-9a-f]{24})\n[\s\S]* password: "?\1/);
  expect(await reach({ OS_CLIENT_CONFIG_FILE: printed() })).toHaveProperty("bridges");
});

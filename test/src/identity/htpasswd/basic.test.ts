import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashSync } from "bcryptjs";
import { expect, it } from "vitest";
import { basic, useRackwire } from "../../../support/rackwire.ts";

const REMOVAL_BOUND_MS = 5000;
const rackwire = useRackwire();

/** Apache's htpasswd writes this prefix. */
const line = (name, password) => `${name}:${hashSync(password, 4).replace("$2b$", "$2y$")}\n`;

function load(content, ...options) {
  const file = join(rackwire.state, "htpasswd");
  writeFileSync(file, content);
  return rackwire.command("htpasswd", "import", file, ...options);
}

const list = async (name, password) =>
  (await rackwire.request("GET", "/v1/nodes", undefined, { auth: basic(name, password) })).status;
const enrol = (name, password) =>
  rackwire.request("POST", "/v1/nodes", { driver: "fake-hardware" }, { auth: basic(name, password) });

it("makes imported users system admins, and records who acted", async () => {
  const content = line("ironic", "pä:ss");
  expect((await load(content)).stdout).toBe("ironic\tadmin\n");
  const { status, body } = await enrol("ironic", "pä:ss");
  expect(status).toBe(201);
  expect((await rackwire.changes(body.uuid))[0].actor).toBe("htpasswd:ironic");
  const shown = [await rackwire.changes(), await rackwire.ok("GET", "/rackwire/v1/htpasswd")];
  expect(JSON.stringify(shown)).not.toContain("$2y$");
});

it("gives them a lesser role when asked, and refuses an unknown one", async () => {
  await load(line("watcher", "one"), "--role", "reader");
  expect([await list("watcher", "one"), (await enrol("watcher", "one")).status]).toEqual([200, 403]);
  expect((await load(line("watcher", "one"), "--role", "root")).code).toBe(1);
});

it("lets a user share a name with an embedded one", async () => {
  await load(line("admin", "from the file"));
  expect(await list("admin", "from the file")).toBe(200);
  expect((await rackwire.command("htpasswd", "list")).stdout).toBe("admin\tadmin\n");
});

it("keeps the users that it has when a file is refused", async () => {
  await load(line("kept", "one"));
  const { code, output } = await load(`${line("new", "two")}old:$apr1$salt$digest\n`);
  expect([code, output]).toEqual([1, expect.stringContaining("Line 2: only bcrypt")]);
  expect(await list("kept", "one")).toBe(200);
});

it("refuses a removed user and an old password within the bound", async () => {
  await load(line("leaver", "one") + line("stayer", "old"));
  expect([await list("leaver", "one"), await list("stayer", "old")]).toEqual([200, 200]);
  await load(line("stayer", "new"));
  await sleep(REMOVAL_BOUND_MS);
  expect([await list("leaver", "one"), await list("stayer", "old"), await list("stayer", "new")]).toEqual([
    401, 401, 200,
  ]);
  await rackwire.command("htpasswd", "clear");
  expect((await rackwire.ok("GET", "/rackwire/v1/htpasswd")).users).toEqual([]);
});

it("records wrong passwords, and throttles them", async () => {
  await load(line("target", "right"));
  const statuses = new Set();
  for (let guess = 0; guess < 30 && !statuses.has(429); guess++)
    statuses.add(await list("target", `guess ${guess}`));
  expect([...statuses]).toEqual([401, 429]);
  const refusals = (await rackwire.changes()).filter(({ type }) => type === "identity.authenticate.failure");
  expect(refusals.at(-1).payload).toMatchObject({ method: "basic", address: "127.0.0.1" });
});

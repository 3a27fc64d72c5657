import { createHash } from "node:crypto";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, expect, test, vi } from "vitest";
import { parseUsersFile } from "../../../src/cluster/users/file.ts";
import { basic, useRackwire } from "../../support/rackwire.ts";

const folder = mkdtempSync(join(tmpdir(), "rapi-users-"));
const file = join(folder, "users");
const hashed = createHash("md5").update("jill:Ganeti Remote API:hashed").digest("hex");
const USERS = `# who may call\r\njack abc123 write\r\njill {HA1}${hashed.toUpperCase()} read\r\nguest\t{cleartext}{x}\r\n`;
writeFileSync(file, USERS);
afterAll(() => rmSync(folder, { recursive: true }));

const rackwire = useRackwire(["--no-demo", "--rapi-users", file]);
const status = async (auth, method, path) =>
  (await rackwire.request(method, path, undefined, { auth })).status;
const jack = basic("jack", "abc123");

test.each([
  ["jack", "abc123", [200, 200, 200]],
  ["jill", "hashed", [200, 200, 403]],
  ["guest", "{x}", [200, 403, 403]],
  ["jill", hashed, [401, 401, 401]],
])("%s with %s may list, query and write as %j", async (name, password, statuses) => {
  const calls = [
    ["GET", "/2/tags"],
    ["GET", "/2/query/node?fields=name"],
    ["PUT", "/2/tags?tag=a"],
  ];
  const got = [];
  for (const [method, path] of calls) got.push(await status(basic(name, password), method, path));
  expect(got).toEqual(statuses);
});

test("a user of the file is unknown to the other APIs", async () => {
  for (const path of ["/v1/nodes", "/v2.0/networks", "/rackwire/v1/rapi-users"]) {
    expect(await status(jack, "GET", "/2/tags")).toBe(200);
    expect(await status(jack, "GET", path)).toBe(401);
  }
});

test("reads need credentials until the operator opens them, and writes always do", async () => {
  const refusal = await rackwire.request("GET", "/2/tags", undefined, { auth: {} });
  expect(refusal.headers.get("WWW-Authenticate")).toBe('Basic realm="Ganeti Remote API"');
  expect(refusal.body).toMatchObject({ code: 401, message: "Unauthorized" });
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { cluster_open_reads: true });
  expect([await status({}, "GET", "/2/tags"), await status({}, "PUT", "/2/tags?tag=a")]).toEqual([200, 401]);
});

test("a GET with a body waits for a job over HTTPS, as Ganeti's client does", async () => {
  const id = await rackwire.ok("PUT", "/2/tags?tag=waited");
  const wait = (previous_job_info) =>
    new Promise((resolve, reject) => {
      const body = JSON.stringify({ fields: ["status"], previous_job_info, previous_log_serial: null });
      const headers = { ...jack, "Content-Type": "application/json", "Content-Length": body.length };
      const options = { method: "GET", headers, rejectUnauthorized: false };
      request(`${rackwire.tlsUrl}/2/jobs/${id}/wait`, options, (answer) => resolve(json(answer)))
        .on("error", reject)
        .end(body);
    });
  expect(await wait(["queued"])).toEqual({ job_info: ["success"], log_entries: [] });
});

test("the users follow the file, even when it is replaced", async () => {
  writeFileSync(`${file}.new`, "joe secret write\n");
  renameSync(`${file}.new`, file);
  const names = async () => (await rackwire.ok("GET", "/rackwire/v1/rapi-users")).users;
  await vi.waitFor(async () => expect(await names()).toEqual([{ name: "joe", options: ["write"] }]), 20_000);
  expect([
    await status(basic("joe", "secret"), "GET", "/2/tags"),
    await status(jack, "GET", "/2/tags"),
  ]).toEqual([200, 401]);
  expect(JSON.stringify(await rackwire.changes("rapi-users"))).not.toMatch(/secret|abc123/);
});

test.each([
  ["ann", "the password is empty"],
  ["ann {SHA}x write", "neither {CLEARTEXT} nor {HA1}"],
  ["ann {oops write", "neither {CLEARTEXT} nor {HA1}"],
  ["ann {HA1}abc write", "32 hexadecimal digits"],
])("the line %j takes its user away, with a warning", (line, warning) => {
  expect(parseUsersFile(`ann old write\n${line}`)).toEqual({
    users: [],
    warnings: [expect.stringContaining(warning)],
  });
});

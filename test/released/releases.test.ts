/**
 * Each folder here has what one release stored and said, written by its own code (see `record.config.ts`), and is
 * never edited. Its keys and tokens guard nothing but itself.
 */
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import * as v from "valibot";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { readArchive } from "../../cli/backup/archive.ts";
import { migrate } from "../../cli/serve/migrate.ts";
import { commands } from "../../src/bridges/protocol/commands.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { Rackwire } from "../support/rackwire.ts";
import { withStore } from "./store.ts";

const RELEASES = readdirSync(import.meta.dirname).filter((name) => /^[\da-f]{7}$/.test(name));
const MIGRATIONS = readdirSync("migrations").filter((name) => name.endsWith(".sql"));

const read = (release, name) => readFileSync(join(import.meta.dirname, release, name), "utf8");
const linesOf = (release, name) =>
  read(release, name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const recordedBy = (release) => Object.fromEntries(linesOf(release, "recorded.jsonl"));
const backupOf = (release) => gzipSync(read(release, "backup.jsonl"));

function withItsKeys(release) {
  const rackwire = new Rackwire(["--no-bridge"]);
  writeFileSync(join(rackwire.state, "secrets.json"), JSON.stringify(recordedBy(release).secrets));
  return rackwire;
}

/** Makes the state folder as the release left it: its migrations only, and its rows. */
async function layDown(release, state) {
  const parts = [];
  const { manifest } = await readArchive(
    Readable.from([backupOf(release)]),
    async (part) => void parts.push(part),
  );
  for (const name of MIGRATIONS.slice(0, manifest.level))
    cpSync(join("migrations", name), join(state, "then", name));
  await withStore(state, async (d1, bucket) => {
    await migrate(d1, join(state, "then"));
    const inserts = parts.flatMap(({ table, rows = [] }) =>
      rows.map((row) => [`insert into "${table}" values (${row.map(() => "?")})`, ...row]),
    );
    await d1.batch([["pragma defer_foreign_keys = on"], ...inserts]);
    for (const { key, base64, metadata } of parts.flatMap(({ blobs = [] }) => blobs))
      await bucket.put(key, new Uint8Array(Buffer.from(base64, "base64")), { customMetadata: metadata });
  });
}

/** Later releases may add to an answer. Which bridge is connected, and so a guest's state, is not stored. */
async function expectItsAnswers(rackwire, { answers, token }) {
  for (const [path, then] of Object.entries(answers)) {
    const { conductor: _, status: _status, oper_state, oper_ram, oper_vcpus, ...stored } = then;
    const now = JSON.parse((await rackwire.request("GET", path)).text.replaceAll(rackwire.url, ""));
    expect(now, path).toMatchObject(stored);
  }
  const auth = { Authorization: `Bearer ${token}` };
  const drive = await rackwire.ok(
    "GET",
    `${UplinkPath.configDrives}/${answers["/v1/nodes/waiting"].uuid}`,
    undefined,
    { auth },
  );
  expect(Object.values(drive.files)).toContain("second");
  expect((await rackwire.ok("GET", "/rackwire/v1/keys")).unreadable).toBe(0);
}

describe.for(RELEASES)("the release %s", (release) => {
  const recorded = recordedBy(release);
  const auth = { Authorization: `Bearer ${recorded.token}` };
  const rackwire = withItsKeys(release);
  beforeAll(() => layDown(release, rackwire.state).then(() => rackwire.start()), 300_000);
  afterAll(() => rackwire.stop());

  test("left a state that opens, with its secrets, and gives the answers that it gave", () =>
    expectItsAnswers(rackwire, recorded));

  test("had a bridge whose outcomes are all still understood", () => {
    const journalled = linesOf(release, "journal.jsonl").filter(({ outcome }) => outcome?.status === "done");
    const outcomes = [
      ...Object.entries(recorded.outcomes),
      ...journalled.map(({ name, outcome }) => [name, outcome]),
    ];
    expect(outcomes.length).toBeGreaterThan(10);
    expect(outcomes.filter(([name, { value }]) => !v.is(commands[name].result, value))).toEqual([]);
  });

  test("had a bridge that is still welcomed, answered and obeyed", async ({ onTestFinished }) => {
    const socket = new WebSocket(rackwire.url + UplinkPath.tunnel, { headers: auth });
    onTestFinished(() => socket.close());
    await once(socket, "open");
    socket.send(JSON.stringify(recorded.hello));
    expect(JSON.parse((await once(socket, "message"))[0])).toMatchObject({
      type: "welcome",
      protocol: 1,
      name: "site-a",
    });
    socket.on("message", (data) => {
      const { id, name } = JSON.parse(data);
      if (name) socket.send(JSON.stringify({ type: "result", id, outcome: recorded.outcomes[name] }));
    });

    for (const { method, path, body, status } of Object.values(recorded.calls))
      expect([path, (await rackwire.request(method, path, body || undefined, { auth })).status]).toEqual([
        path,
        status,
      ]);
    await rackwire.ok("PUT", "/v1/nodes/deployed/states/power", { target: "rebooting" });
    expect(await rackwire.settled("deployed")).toMatchObject({ last_error: null, power_state: "power on" });
  });
});

test("a backup at the first release's migration level restores", async ({ onTestFinished }) => {
  const rackwire = withItsKeys("65d39b2");
  onTestFinished(() => rackwire.stop());
  const restoring = (await rackwire.start()).launch("restore", "-");
  restoring.stdin.end(backupOf("65d39b2"));
  expect(await restoring.ended).toMatchObject({ code: 0 });
  await expectItsAnswers(rackwire, recordedBy("65d39b2"));
});

test("migrations only add, which is what lets a backup from before them restore", () => {
  const statements = MIGRATIONS.flatMap((name) =>
    readFileSync(join("migrations", name), "utf8").split("--> statement-breakpoint"),
  );
  // Any other needs a conversion of older backups' rows, in src/backup/committing.ts.
  const adds = /^\s*(CREATE (TABLE|(UNIQUE )?INDEX)|DROP INDEX|ALTER TABLE \S+ ADD) /;
  expect(statements.filter((statement) => !adds.test(statement))).toEqual([]);
});

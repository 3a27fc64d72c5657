/** One instance is backed up while empty; that backup, with awkward things added, is then restored into it. */
import { randomBytes } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { BACKUP_PATH, RESTORE_PATH, ROWS_IN_PART } from "../../../src/backup/format-schema.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { until } from "../../support/site.ts";

const rackwire = useRackwire(["--no-demo", "--auth", "noauth"]);
const NODE = crypto.randomUUID();
const OLD_ENTRIES = 10_200;
const TEXTS = [
  "a\0b",
  "𝄞\u2028\n'); --",
  "007",
  '{"a": 1.0}',
  '"'.repeat(1_900_000),
  "é".repeat(500_000),
  "",
];
const blob = (key, bytes) => ({
  key,
  metadata: { key_id: "k" },
  base64: randomBytes(bytes).toString("base64"),
});
const BLOBS = [blob(`config-drives/${NODE}/a`, 9_000_000), blob(`config-drives/${NODE}/b`, 0), blob("z", 10)];

const beginBackup = async () => (await rackwire.ok("POST", BACKUP_PATH)).manifest;
const readPart = (id, cursor) =>
  rackwire.request("GET", `${BACKUP_PATH}/part?${new URLSearchParams({ id, ...(cursor && { cursor }) })}`);

async function readBackup(manifest) {
  const backup = { manifest, rows: {}, blobs: [] };
  for (let cursor; cursor !== null; ) {
    const { part, next } = (await readPart(manifest.id, cursor)).body;
    if (part.blobs) backup.blobs.push(...part.blobs);
    else backup.rows[part.table] = [...(backup.rows[part.table] ?? []), ...part.rows];
    cursor = next;
  }
  await rackwire.ok("DELETE", `${BACKUP_PATH}?id=${manifest.id}`);
  return backup;
}

/** With these tables in place of its own. They may have only some of their columns, as an older backup's do. */
function altered({ manifest, rows, blobs }, changes) {
  const tables = manifest.tables.map((table) => {
    const given = changes[table.name];
    return given ? { name: table.name, columns: Object.keys(given[0]), rows: given.length } : table;
  });
  const replaced = Object.entries(changes).map(([name, given]) => [name, given.map(Object.values)]);
  return { manifest: { ...manifest, tables }, rows: { ...rows, ...Object.fromEntries(replaced) }, blobs };
}

async function stage({ manifest, rows, blobs }) {
  const { id } = await rackwire.ok("POST", RESTORE_PATH, { manifest });
  for (const [table, all] of Object.entries(rows)) {
    for (let first = 0; first < all.length; first += ROWS_IN_PART)
      await rackwire.ok("PUT", `${RESTORE_PATH}/part`, {
        id,
        first,
        part: { table, rows: all.slice(first, first + ROWS_IN_PART) },
      });
  }
  await rackwire.ok("PUT", `${RESTORE_PATH}/part`, { id, part: { blobs } });
  return id;
}

const finish = (id, blobs = 0) => rackwire.request("POST", `${RESTORE_PATH}/finish`, { id, blobs });
const isObserving = async () => (await rackwire.ok("GET", "/rackwire/v1/epoch")).observing;

let empty;
beforeAll(async () => {
  empty = await readBackup(await beginBackup());
});

describe("a restore changes nothing", () => {
  test.for([
    ["of a later migration level", { level: 1000 }, 409, "from a newer Rackwire"],
    [
      "with a table that is not known",
      { tables: [{ name: "later", columns: ["a"], rows: 0 }] },
      409,
      "later.a",
    ],
    [
      "with a name that is not one",
      { tables: [{ name: 'a"; --', columns: ["a"], rows: 0 }] },
      400,
      "Invalid manifest",
    ],
    ["under a key that is not set", { keys: ["AAAAAAAA"] }, 409, "need the key AAAAAAAA"],
  ])("if the backup is one %s", async ([, changes, status, message]) => {
    const answer = await rackwire.request("POST", RESTORE_PATH, {
      manifest: { ...empty.manifest, ...changes },
    });
    expect([answer.status, answer.error]).toEqual([status, expect.stringContaining(message)]);
  });

  test("if a row refers to one that is missing", async () => {
    const { status, error } = await finish(
      await stage(altered(empty, { ports: [{ uuid: "p", node_uuid: NODE }] })),
    );
    expect([status, error, await isObserving()]).toEqual([
      409,
      expect.stringContaining("FOREIGN KEY"),
      false,
    ]);
  });

  test("if rows or blobs have not come", async () => {
    const { cluster_nodes: _, ...rows } = empty.rows;
    const id = await stage({ ...empty, rows, blobs: [blob("left-behind", 1)] });
    expect((await finish(id, 1)).error).toContain("0 of 3 rows of cluster_nodes");
    expect((await finish(await stage(empty), 1)).error).toContain("0 of 1 blobs");
    expect([(await finish(id, 1)).status, await isObserving()]).toEqual([404, false]);
  });

  test("if a blob has more metadata than R2 takes", async () => {
    const blobs = [{ ...blob("a", 1), metadata: { note: "x".repeat(9000) } }];
    const answer = await rackwire.request("PUT", `${RESTORE_PATH}/part`, {
      id: await stage(empty),
      part: { blobs },
    });
    expect([answer.status, answer.error]).toEqual([400, expect.stringContaining("too much metadata")]);
  });

  test("if admin is to keep a password, and the backup has no admin", async () => {
    await rackwire.ok("GET", "/v3/users");
    const id = await stage(altered(empty, { users: [{ uuid: "u", name: "root", domain_id: "default" }] }));
    const answer = await rackwire.request("POST", `${RESTORE_PATH}/finish`, {
      id,
      blobs: 0,
      keep_admin_password: true,
    });
    expect([answer.status, answer.error]).toEqual([409, expect.stringContaining("backup has no user admin")]);
  });

  test("if something is made while it is under way, or before", async () => {
    const id = await stage(empty);
    const { uuid } = await rackwire.ok("POST", "/v1/chassis", {});
    for (const answer of [
      await finish(id),
      await rackwire.request("POST", RESTORE_PATH, { manifest: empty.manifest }),
    ])
      expect([answer.status, answer.error]).toEqual([
        409,
        expect.stringContaining("has rows in chassis (1)"),
      ]);
    await rackwire.ok("DELETE", `/v1/chassis/${uuid}`);
  });
});

describe("after those were left halfway, a restore", () => {
  const chassis = TEXTS.map((description, at) => ({
    id: Number.MAX_SAFE_INTEGER - 99 + at,
    uuid: `c${at}`,
    description,
  }));
  const change_log = Array.from({ length: OLD_ENTRIES }, (_, at) => ({
    sequence: OLD_ENTRIES - at,
    ...{
      type: "old",
      resource_id: "",
      projects: "[]",
      payload: "{}",
      request_id: "",
      created_at: Date.now(),
    },
  }));

  test("succeeds, and the local bridge finds its way back", async () => {
    const id = await stage({ ...altered(empty, { chassis, change_log }), blobs: BLOBS });
    expect((await finish(id, BLOBS.length)).body).toMatchObject({ done: true, problems: [] });
    await until(
      async () =>
        (await rackwire.request("POST", "/v1/nodes", { uuid: NODE, driver: "fake-hardware" })).status === 201,
    );
  });

  test("is backed up again with every value as it was, and with blobs that are deleted meanwhile", async () => {
    const manifest = await beginBackup();
    await rackwire.ok("DELETE", `/v1/nodes/${NODE}`);
    const blobsNow = async () =>
      (await readPart(manifest.id, `${manifest.tables.filter(({ rows }) => rows).length}:`)).body;
    await until(async () => !(await blobsNow()).part.blobs.some(({ key }) => key.includes(NODE)));
    const { rows, blobs } = await readBackup(manifest);

    const { columns } = manifest.tables.find(({ name }) => name === "chassis");
    const kept = rows.chassis.map((row) => Object.keys(chassis[0]).map((name) => row[columns.indexOf(name)]));
    expect(JSON.stringify(kept) === JSON.stringify(chassis.map(Object.values))).toBe(true);
    expect(rows.nodes).toHaveLength(1);
    expect(rows.change_log.map(([sequence]) => sequence)).toEqual(
      rows.change_log.map((_, at, all) => all.length - at),
    );
    expect(rows.change_log.length).toBeGreaterThan(OLD_ENTRIES);
    blobs.sort((one, other) => one.key.localeCompare(other.key));
    expect(blobs.map(({ key }) => key)).toEqual(BLOBS.map(({ key }) => key));
    expect(JSON.stringify(blobs) === JSON.stringify(BLOBS)).toBe(true);
  });
});

test("a resume is refused if its plan was read before the last rows were brought in", async () => {
  const { id, sequence } = await rackwire.ok("GET", "/rackwire/v1/epoch");
  const resume = (sequence) => rackwire.request("POST", "/rackwire/v1/epoch/resume", { id, sequence });
  const { status, error } = await resume(OLD_ENTRIES);
  expect([status, error, await isObserving()]).toEqual([
    409,
    expect.stringContaining("More was imported"),
    true,
  ]);
  expect((await resume(sequence)).body).toMatchObject({ observing: false });
});

test("a third backup ends the one that has been idle longest", async () => {
  const ids = [(await beginBackup()).id, (await beginBackup()).id, (await beginBackup()).id];
  expect(await Promise.all(ids.map(async (id) => (await readPart(id)).status))).toEqual([404, 200, 200]);
  expect((await readPart(ids[2], "999:")).status).toBe(400);
});

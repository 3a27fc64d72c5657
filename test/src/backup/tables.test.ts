import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { migrate } from "../../../cli/serve/migrate.ts";
import { deleteBlobs } from "../../../src/backup/interface.ts";
import { beginBackup } from "../../../src/backup/snapshot.ts";
import { tendTransfers } from "../../../src/backup/tending.ts";
import { createContext } from "../../../src/context.ts";
import { withStore } from "../../released/store.ts";
import { FEED } from "../../support/database.ts";

const TABLES = `select name from sqlite_master where type = 'table' and name not glob 'sqlite*' and name not glob '_cf*'
  and name not in ('d1_migrations', 'backup_transfers') order by name`;

test("a backup covers every table and column, and the sweep clears away one whose client has gone", async ({
  onTestFinished,
}) => {
  const state = mkdtempSync(join(tmpdir(), "tables-"));
  onTestFinished(() => rmSync(state, { recursive: true }));
  await withStore(state, async (d1, BLOBS) => {
    await migrate(d1, "migrations");
    const run = async (...texts) => (await d1.batch(texts.map(d1.prepare))).map(({ results }) => results);
    const DB = { batch: d1.batch, prepare: (text) => ({ bind: (...values) => [text, ...values] }) };
    const env = { DB, BLOBS, FEED, RACKWIRE_SECRET_KEYS: Buffer.alloc(32).toString("base64") };
    const context = () => createContext(env, { waitUntil() {} });
    const [tables] = await run(TABLES);
    const columns = await run(...tables.map(({ name }) => `pragma table_info("${name}")`));

    const { manifest } = await beginBackup(context(), []);
    expect(
      Object.fromEntries(manifest.tables.map((table) => [table.name, table.columns.toSorted()])),
    ).toEqual(
      Object.fromEntries(
        tables.map(({ name }, at) => [name, columns[at].map((column) => column.name).sort()]),
      ),
    );
    // A backup's JSON would carry neither a blob nor the type of a real number.
    expect(new Set(columns.flat().map(({ type }) => type.toLowerCase()))).toEqual(
      new Set(["text", "integer"]),
    );

    await BLOBS.put("gone", "text");
    await deleteBlobs(env, ["gone"]);
    await tendTransfers(context());
    expect((await BLOBS.list()).objects.map(({ key }) => key)).toEqual([`backups/${manifest.id}/gone`]);
    await run("update backup_transfers set touched_at = touched_at - 11 * 60000");
    await tendTransfers(context());
    expect([(await BLOBS.list()).objects, ...(await run(TABLES, "select * from backup_transfers"))]).toEqual([
      [],
      tables,
      [],
    ]);
  });
});

test("nothing deletes from R2 behind a backup's back", () => {
  const files = execFileSync("grep", ["-rlF", "BLOBS.delete", "src", "durable"], { encoding: "utf8" });
  expect(files.split("\n").filter((file) => file && !file.startsWith("src/backup/"))).toEqual([]);
});

/** What a release stored is still there after the later migrations. */
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { expect, test } from "vitest";
import { migrate } from "../cli/serve/migrate.ts";

const names = readdirSync("migrations").filter((name) => name.endsWith(".sql"));
const TABLES = `select name from sqlite_master where type = 'table'
  and name not like 'sqlite%' and name not like '\\_cf%' escape '\\' and name != 'd1_migrations'`;

/** Gives each table a row, and gives the queries that read them back. Ids are alike, so that references hold. */
async function fill(d1) {
  const run = (statements) => d1.batch(statements.map((statement) => d1.prepare(statement)));
  const tables = (await run([TABLES]))[0].results.map(({ name }) => name);
  const described = await run(tables.map((table) => `pragma table_info("${table}")`));
  const columns = described.map(({ results }) => results.map(({ name }) => `"${name}"`));
  await run([
    "pragma defer_foreign_keys = on",
    ...tables.map(
      (table, index) => `insert or ignore into "${table}" values (${columns[index].map(() => 1)})`,
    ),
  ]);
  const reads = tables.map((table, index) => `select '${table}', ${columns[index]} from "${table}"`);
  return async () => (await run(reads)).flatMap(({ results }) => results);
}

test.for(names.slice(1))(
  "%s and what follows it keep every row and column",
  async (name, { onTestFinished }) => {
    const earlier = mkdtempSync(join(tmpdir(), "migrations-"));
    const runtime = new Miniflare({
      modules: true,
      script: "export default {}",
      d1Databases: ["DB"],
      cf: false,
    });
    onTestFinished(() => runtime.dispose().then(() => rmSync(earlier, { recursive: true })));
    for (const each of names.filter((other) => other < name))
      cpSync(join("migrations", each), join(earlier, each));
    const d1 = await runtime.getD1Database("DB");
    await migrate(d1, earlier);
    const read = await fill(d1);
    const before = await read();
    expect(before.length).toBeGreaterThan(50);
    await migrate(d1, "migrations");
    expect(await read()).toEqual(before);
  },
);

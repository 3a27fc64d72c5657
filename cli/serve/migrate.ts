/** Applies the D1 migrations, and records them in the table that `wrangler d1 migrations apply` uses. */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** The part of D1 that this needs. */
export interface Migratable<Statement> {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<{ results: { name?: unknown }[] }[]>;
}

export const listMigrations = async (directory: string): Promise<string[]> =>
  (await readdir(directory)).filter((name) => /^[\w-]+\.sql$/.test(name)).sort();

export async function migrate<Statement>(db: Migratable<Statement>, directory: string): Promise<void> {
  const run = (statements: string[]) => db.batch(statements.map((statement) => db.prepare(statement)));
  const [, recorded] = await run([
    `create table if not exists d1_migrations (
      id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)`,
    "select name from d1_migrations",
  ]);
  const applied = recorded?.results.map((row) => String(row.name)) ?? [];
  const known = await listMigrations(directory);
  const newer = applied.find((name) => !known.includes(name));
  if (newer)
    throw new Error(`this state was written by a newer Rackwire (it has the migration ${newer}). Upgrade.`);

  for (const name of known.filter((each) => !applied.includes(each))) {
    // Unsplit, since each `prepare` is a blocking round trip to workerd.
    const script = await readFile(join(directory, name), "utf8");
    // One batch, so that a crash leaves a migration either whole or not begun.
    await run([script, `insert into d1_migrations (name) values ('${name}')`]);
  }
}

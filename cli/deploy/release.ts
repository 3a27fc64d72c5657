/** What this build deploys, and the config that wrangler gets for it, derived from `wrangler.toml`. */
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "smol-toml";
import * as v from "valibot";
import { listMigrations } from "../serve/migrate.ts";
import { type Place, variablesOf, workerPlacement } from "./place.ts";

const configSchema = v.looseObject({
  assets: v.looseObject({}),
  d1_databases: v.tuple([v.looseObject({ binding: v.string(), migrations_dir: v.string() })]),
  r2_buckets: v.tuple([v.looseObject({ binding: v.string() })]),
  durable_objects: v.looseObject({ bindings: v.array(v.looseObject({ class_name: v.string() })) }),
});

export interface Target {
  /** Of the Worker, the database and the bucket alike. */
  name: string;
  place: Place;
  databaseId?: string | undefined;
}

export type Release = Awaited<ReturnType<typeof stageRelease>>;

/** Readies `folder` for wrangler to run in. */
export async function stageRelease(buildDirectory: string, folder: string) {
  const toml = await readFile(join(buildDirectory, "wrangler.toml"), "utf8");
  const { build: _fromSource, ...config } = v.parse(configSchema, parse(toml));
  const [database] = config.d1_databases;
  const [bucket] = config.r2_buckets;
  const migrationsDirectory = join(buildDirectory, database.migrations_dir);
  const consoleDirectory = join(buildDirectory, "console");
  if (!existsSync(join(consoleDirectory, "index.html")))
    throw new Error(`${consoleDirectory} has no console. Run \`npm run build\`.`);
  // Wrangler would upload any text, HTML or SQL beside the Worker as a module of it.
  await mkdir(join(folder, "worker"));
  await copyFile(join(buildDirectory, "worker.js"), join(folder, "worker", "worker.js"));

  const configFor = ({ name, place, databaseId }: Target) => ({
    ...config,
    name,
    main: "worker/worker.js",
    no_bundle: true,
    placement: workerPlacement(place),
    vars: variablesOf(place),
    assets: { ...config.assets, directory: consoleDirectory },
    d1_databases: [
      { ...database, database_name: name, database_id: databaseId, migrations_dir: migrationsDirectory },
    ],
    r2_buckets: [{ ...bucket, bucket_name: name, jurisdiction: place.jurisdiction }],
  });

  return {
    migrations: await listMigrations(migrationsDirectory),
    classes: config.durable_objects.bindings.map(({ class_name }) => class_name),
    databaseBinding: database.binding,
    bucketBinding: bucket.binding,
    aimAt: (target: Target) => writeFile(join(folder, "wrangler.json"), JSON.stringify(configFor(target))),
  };
}

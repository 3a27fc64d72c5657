/** Reads what the account has under a name. Only Cloudflare's own "not found" counts as absent. */
import * as v from "valibot";
import { flagsOf, type Place } from "./place.ts";
import { type Wrangler, WranglerFailure } from "./wrangler.ts";

const NO_BUCKET = 10006;
const NO_WORKER = 10007;

const databasesSchema = v.array(
  v.object({ uuid: v.string(), name: v.string(), jurisdiction: v.nullish(v.string()) }),
);
const namesSchema = v.array(v.object({ name: v.string() }));
const deploymentSchema = v.object({
  versions: v.tupleWithRest([v.object({ version_id: v.string() })], v.unknown()),
});
const optionalText = v.nullish(v.string());
const bindingSchema = v.object({
  name: v.string(),
  type: v.string(),
  text: optionalText,
  id: optionalText,
  database_id: optionalText,
  bucket_name: optionalText,
  class_name: optionalText,
});
const versionSchema = v.object({ resources: v.object({ bindings: v.array(bindingSchema) }) });

export type Database = v.InferOutput<typeof databasesSchema>[number];

export interface Worker {
  version: string;
  bindings: v.InferOutput<typeof bindingSchema>[];
  secrets: string[];
}

const absentIf = (code: number) => (error: unknown) => {
  if (error instanceof WranglerFailure && error.hasCode(code)) return undefined;
  throw error;
};

export const findDatabase = async (wrangler: Wrangler, name: string): Promise<Database | undefined> =>
  (await wrangler.json(databasesSchema, "d1", "list", "--json")).find((each) => each.name === name);

export async function hasBucket(wrangler: Wrangler, name: string, { jurisdiction }: Place): Promise<boolean> {
  const args = ["r2", "bucket", "info", name, "--json", ...flagsOf({ jurisdiction })];
  return Boolean(await wrangler.json(v.object({ name: v.string() }), ...args).catch(absentIf(NO_BUCKET)));
}

export async function findWorker(wrangler: Wrangler): Promise<Worker | undefined> {
  const deployment = await wrangler
    .json(deploymentSchema, "deployments", "status", "--json")
    .catch(absentIf(NO_WORKER));
  if (!deployment) return undefined;
  const version = deployment.versions[0].version_id;
  const { bindings } = (await wrangler.json(versionSchema, "versions", "view", version, "--json")).resources;
  // After a rollback, the running version and the newest may have different secrets.
  const listed = await wrangler.json(namesSchema, "secret", "list", "--format", "json");
  const secrets = [...listed, ...bindings].map(({ name }) => name);
  return { version, bindings, secrets };
}

async function namesFrom(wrangler: Wrangler, name: string, source: string): Promise<string[]> {
  const args = ["d1", "execute", name, "--remote", "--json", "--command", `select name from ${source}`];
  const [{ results }] = await wrangler.json(v.tuple([v.object({ results: namesSchema })]), ...args);
  return results.map((row) => row.name);
}

export const appliedMigrations = (wrangler: Wrangler, name: string): Promise<string[]> =>
  namesFrom(wrangler, name, "d1_migrations order by id");

export async function readStore(wrangler: Wrangler, name: string) {
  const tables = await namesFrom(wrangler, name, "sqlite_master where type = 'table'");
  return {
    applied: tables.includes("d1_migrations") ? await appliedMigrations(wrangler, name) : [],
    hasTables: tables.some((table) => !/^(_cf_|sqlite_|d1_)/.test(table)),
  };
}

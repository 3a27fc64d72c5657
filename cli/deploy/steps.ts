/** Carries a plan out. Each step leaves a state from which a new plan goes on. */
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import manifest from "../../package.json" with { type: "json" };
import { appliedMigrations, findDatabase, hasBucket } from "./account.ts";
import { notePlace, noteRestorePoint } from "./folder.ts";
import { flagsOf } from "./place.ts";
import type { Job, Plan } from "./plan.ts";
import { gatherSecrets } from "./secrets.ts";

const deployedSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ type: v.literal("deploy"), version_id: v.string(), targets: v.array(v.string()) }),
);

const unfinished = (what: string) => new Error(`wrangler ended before it had ${what}.`);

async function upload({ wrangler }: Job, secrets: object, ...flags: string[]): Promise<string> {
  const file = join(wrangler.folder, "secrets.json");
  await rm(wrangler.outputFile, { force: true });
  await writeFile(file, JSON.stringify(secrets), { mode: 0o600 });
  return wrangler.run("deploy", "--secrets-file", file, ...flags).finally(() => rm(file));
}

/** Has wrangler check the config and the files, which contacts nobody. Gives the Worker's size. */
export async function rehearse(job: Job): Promise<string | null> {
  return /Total Upload: (.*)/.exec(await upload(job, {}, "--dry-run"))?.[1] ?? null;
}

async function takeRestorePoint({ wrangler, folder, say }: Job, { name, runningVersion }: Plan) {
  const args = ["d1", "time-travel", "info", name, "--json"];
  const { bookmark } = await wrangler.json(v.object({ bookmark: v.string() }), ...args);
  const point = { time: new Date().toISOString(), bookmark, version: runningVersion ?? null };
  await noteRestorePoint(folder, point);
  say(
    "Took a restore point. To go back:",
    ...(runningVersion ? [`  wrangler rollback ${runningVersion} --name ${name}`] : []),
    `  wrangler d1 time-travel restore ${name} --bookmark ${bookmark}`,
    "Restoring the database discards every later change and does not start observe-only: stop the bridges first.",
  );
  return point;
}

async function createStores({ wrangler, release, say }: Job, plan: Plan): Promise<void> {
  const { name, place } = plan;
  if (!plan.databaseId) {
    say(`Creating the database ${name}`);
    await wrangler.run("d1", "create", name, ...flagsOf(place), "--update-config=false");
    const database = await findDatabase(wrangler, name);
    if (!database) throw unfinished("created the database");
    await release.aimAt({ name, place, databaseId: database.uuid });
  }
  if (plan.hasBucket) return;
  say(`Creating the bucket ${name}`);
  await wrangler.run("r2", "bucket", "create", name, ...flagsOf(place), "--update-config=false");
  // Or `wrangler deploy` would create it, with no location.
  if (!(await hasBucket(wrangler, name, place))) throw unfinished("created the bucket");
}

/** Before the Worker: migrations only add, so the old one runs on, and the new one finds its tables. */
async function migrate({ wrangler, say }: Job, { name, migrations }: Plan): Promise<void> {
  if (migrations.length === 0) return;
  say(`Applying ${migrations.join(", ")}`);
  await wrangler.run("d1", "migrations", "apply", name, "--remote");
  const applied = await appliedMigrations(wrangler, name);
  if (migrations.some((each) => !applied.includes(each))) throw unfinished("applied every migration");
}

export async function carryOut(job: Job, plan: Plan) {
  const { wrangler, folder, say } = job;
  await notePlace(folder, plan.place);
  const { values, keptIn } = await gatherSecrets(plan.secrets, folder, job.env);
  wrangler.secrets.push(...Object.values(values));
  const kept = plan.secrets.filter((name) => !job.env[name]).join(" and ");
  if (keptIn) say(`${keptIn} has ${kept}. Copy it somewhere safe: Cloudflare never shows a secret again.`);
  const restorePoint = plan.isUsed ? await takeRestorePoint(job, plan) : null;
  await createStores(job, plan);
  await migrate(job, plan);

  say("Uploading the Worker and the console");
  await upload(job, values, "--message", `Rackwire ${manifest.version}`);
  const lines = (await readFile(wrangler.outputFile, "utf8").catch(() => "")).split("\n");
  const deployed = lines.map((line) => v.safeParse(deployedSchema, line)).find(({ success }) => success);
  if (!deployed?.success) throw unfinished("deployed the Worker");
  const { version_id: version, targets } = deployed.output;
  const url = targets.find((target) => target.startsWith("https://")) ?? null;
  return { url, version, secrets_file: keptIn, restore_point: restorePoint };
}

/** Works out what a deployment still needs, and refuses what is unsafe, before anything is changed. */
import { type Database, findDatabase, findWorker, hasBucket, readStore, type Worker } from "./account.ts";
import { notedPlace } from "./folder.ts";
import { describePlace, isChosen, type Place, placeIn } from "./place.ts";
import type { Release, Target } from "./release.ts";
import { KEYS, PASSWORD, type SecretName } from "./secrets.ts";
import type { Wrangler } from "./wrangler.ts";

export interface Job {
  wrangler: Wrangler;
  release: Release;
  /** Of this deployment, on this machine. */
  folder: string;
  env: NodeJS.ProcessEnv;
  say(...lines: string[]): void;
}

export interface Plan extends Target {
  hasBucket: boolean;
  /** Whether the database has any migration. */
  isUsed: boolean;
  migrations: string[];
  secrets: SecretName[];
  runningVersion?: string | undefined;
}

export const firstPlan = ({ release }: Job, asked: Target): Plan => ({
  ...asked,
  hasBucket: false,
  isUsed: false,
  migrations: release.migrations,
  secrets: [KEYS, PASSWORD],
});

const taken = (what: string, name: string, why = "is not Rackwire's") =>
  new Error(`The account has a ${what} named ${name} that ${why}. Choose another --name.`);

const newer = (what: string) =>
  new Error(`This deployment is of a newer Rackwire (it has ${what}). Upgrade.`);

function checkWorker(release: Release, name: string, { bindings }: Worker, database: Database | undefined) {
  const bound = (binding: string) => bindings.find((each) => each.name === binding);
  const classes = bindings.flatMap(({ class_name }) => class_name ?? []);
  const isOurs = bound(KEYS) || classes.some((each) => release.classes.includes(each));
  if (!isOurs) throw taken("Worker", name);
  const unknown = classes.find((each) => !release.classes.includes(each));
  if (unknown) throw newer(`the object class ${unknown}`);
  const db = bound(release.databaseBinding);
  if (db && (db.database_id ?? db.id) !== database?.uuid)
    throw taken("Worker", name, "uses a database of another name, or one that was deleted");
  const bucket = bound(release.bucketBinding);
  if (bucket && bucket.bucket_name !== name) throw taken("Worker", name, "uses a bucket of another name");
}

async function settlePlace(job: Job, asked: Target, worker?: Worker, database?: Database): Promise<Place> {
  if (!database) return asked.place;
  const current = worker?.bindings.some(({ class_name }) => class_name)
    ? placeIn(Object.fromEntries(worker.bindings.map(({ name, text }) => [name, text ?? undefined])))
    : await notedPlace(job.folder);
  const place = isChosen(asked.place) ? asked.place : (current ?? {});
  const cannotMove = (from: string) =>
    new Error(
      `${asked.name} was made with ${from}, and cannot change to ${describePlace(place)}. To move, deploy under another --name, and restore a backup there.`,
    );
  if (current && describePlace(current) !== describePlace(place)) throw cannotMove(describePlace(current));
  const { jurisdiction } = database;
  if (jurisdiction !== undefined && (jurisdiction ?? undefined) !== place.jurisdiction)
    throw cannotMove(jurisdiction ? `--jurisdiction ${jurisdiction}` : "no jurisdiction");
  return place;
}

export async function makePlan(job: Job, asked: Target): Promise<Plan> {
  const { wrangler, release } = job;
  const { name } = asked;
  const database = await findDatabase(wrangler, name);
  const worker = await findWorker(wrangler);
  if (worker) checkWorker(release, name, worker, database);
  const place = await settlePlace(job, asked, worker, database);
  const target = { name, place, databaseId: database?.uuid };
  await release.aimAt(target);

  const { applied, hasTables } = database
    ? await readStore(wrangler, name)
    : { applied: [], hasTables: false };
  if (hasTables && applied[0] !== release.migrations[0]) throw taken("database", name);
  const unknown = applied.find((each) => !release.migrations.includes(each));
  if (unknown) throw newer(`the migration ${unknown}`);
  const bucketExists = await hasBucket(wrangler, name, place);
  // The database is made first, so a bucket without one holds somebody else's files.
  if (bucketExists && !database) throw taken("bucket", name, "belongs to no Rackwire database");

  // Once there is an admin, the password's secret may rightly have been deleted.
  const wanted: SecretName[] = worker?.secrets.includes(KEYS) && hasTables ? [] : [KEYS, PASSWORD];
  return {
    ...target,
    hasBucket: bucketExists,
    isUsed: hasTables,
    migrations: release.migrations.filter((each) => !applied.includes(each)),
    secrets: wanted.filter((each) => !worker?.secrets.includes(each)),
    runningVersion: worker?.version,
  };
}

/** A restore's first half: its rows go to scratch tables, so the instance is as it was until all have come. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../context.ts";
import { latestEpoch } from "../epoch/interface.ts";
import { conflict, invalid } from "../errors.ts";
import { fromBase64 } from "../secrets/bytes.ts";
import { keyIds } from "../secrets/sealing.ts";
import { requireEmpty } from "./emptiness.ts";
import type { BlobsPart, Listed, Manifest, Part, RowsPart } from "./format-schema.ts";
import { allTransfers, KEPT_ROOT, scratch, transfers } from "./store.ts";
import { columnList, coveredTables, migrationLevel } from "./tables.ts";
import { discard, isCommitted, STAGED_BLOBS, touch } from "./transfers.ts";

/** Of JSON in one bound value: even at three bytes each, within D1's 2 MB. */
const CHARACTERS_AT_ONCE = 600_000;

/** The local R2 takes 2,048 bytes, and may count a character as two. */
const METADATA_CHARACTERS = 1024;

export const causeOf = ({ id, taken_at }: Manifest): string =>
  `a restore of the backup ${id}, taken at ${taken_at}`;

/** An older backup lacks only what later migrations added, and those columns have defaults. */
function requireKnown(manifest: Manifest, level: number): void {
  if (manifest.level > level)
    throw conflict(
      `The backup is from a newer Rackwire (${manifest.software}, with ${manifest.level} migrations; this one has ${level}). Upgrade first.`,
    );
  const known = coveredTables();
  for (const { name, columns } of manifest.tables) {
    const stranger = columns.find((column) => !known.get(name)?.includes(column));
    if (stranger)
      throw conflict(
        `The backup has the column ${name}.${stranger}, which this Rackwire lacks. Upgrade first.`,
      );
    // Each may come only once.
    known.delete(name);
    if (new Set(columns).size < columns.length) throw invalid(`The manifest repeats a column of ${name}.`);
  }
}

export async function beginRestore(context: Context, manifest: Manifest, allowMissingKeys: boolean) {
  const { db, env } = context;
  const [level, open, epoch] = await db.read(migrationLevel(), allTransfers(), latestEpoch());
  requireKnown(manifest, level);
  const own = await keyIds(env);
  const missing_keys = manifest.keys.filter((key) => !own.includes(key));
  const earlier = open.filter(({ kind }) => kind === "restore");
  const begun = earlier.find((each) => isCommitted(each) && each.manifest?.id === manifest.id);
  if (begun) return { id: begun.id, committed: true, missing_keys };
  if (epoch?.cause === causeOf(manifest))
    throw conflict("This backup has been restored here already, so the instance is not empty.");
  await requireEmpty(context);
  if (missing_keys.length > 0 && !allowMissingKeys)
    throw conflict(
      `The backup's secrets need the key ${missing_keys.join(" and ")}, which this instance lacks. Put the old instance's keys in front of its own (\`keys\` in the state folder's secrets.json and restart, or the Worker secret RACKWIRE_SECRET_KEYS). If they are lost, --allow-missing-keys restores all else.`,
    );

  for (const each of earlier) await discard(context, each);
  const id = crypto.randomUUID();
  await db.batch([
    sql`insert or ignore into ${transfers} (id, kind, manifest, touched_at)
      values (${id}, 'restore', ${JSON.stringify(manifest)}, ${Date.now()})`,
    sql`create table if not exists ${scratch(id, STAGED_BLOBS)} (key text primary key, size integer)`,
    ...manifest.tables
      .filter(({ rows }) => rows > 0)
      .map(
        ({ name, columns }) => sql`create table if not exists ${scratch(id, name)} (${columnList(columns)})`,
      ),
  ]);
  return { id, committed: false, missing_keys };
}

/** A row's place in the backup is its rowid. One that JSON cannot carry within the limits is bound value by value. */
function insertions(id: string, { name, columns }: Listed, first: number, rows: RowsPart["rows"]): SQL[] {
  const into = sql`insert or replace into ${scratch(id, name)} (rowid, ${columnList(columns)})`;
  const values = sql.raw(["rowid", ...columns].map((_, at) => `value ->> ${at}`).join(", "));
  const alone: SQL[] = [];
  const groups: string[][] = [];
  let room = 0;
  for (const [at, row] of rows.entries()) {
    const placed = [first + at + 1, ...row];
    const text = JSON.stringify(placed);
    if (text.length > CHARACTERS_AT_ONCE) {
      alone.push(sql`${into} values ${placed}`);
      continue;
    }
    if (text.length > room) {
      groups.push([]);
      room = CHARACTERS_AT_ONCE;
    }
    groups.at(-1)?.push(text);
    room -= text.length;
  }
  return [...alone, ...groups.map((group) => sql`${into} select ${values} from json_each(${`[${group}]`})`)];
}

function decoded({ key, metadata, base64 }: BlobsPart["blobs"][number]) {
  if (key.startsWith(KEPT_ROOT)) throw invalid(`No blob's key begins with ${KEPT_ROOT}`);
  if (JSON.stringify(metadata).length > METADATA_CHARACTERS)
    throw invalid(`The blob ${key} has too much metadata.`);
  try {
    return { key, customMetadata: metadata, bytes: fromBase64(base64) };
  } catch {
    throw invalid(`The blob ${key} is not base64.`);
  }
}

/** They go straight to their places, where nothing looks for them until their nodes are there. */
async function stageBlobs({ db, env }: Context, id: string, part: BlobsPart): Promise<void> {
  const blobs = part.blobs.map(decoded);
  const listed = JSON.stringify(blobs.map(({ key, bytes }) => [key, bytes.length]));
  // The list goes first, so that an abandoned restore leaves no blob behind.
  await db.batch([
    sql`insert or replace into ${scratch(id, STAGED_BLOBS)} select value ->> 0, value ->> 1 from json_each(${listed})`,
  ]);
  await Promise.all(
    blobs.map(({ key, bytes, customMetadata }) => env.BLOBS.put(key, bytes, { customMetadata })),
  );
}

export async function stagePart(context: Context, id: string, first: number, part: Part): Promise<void> {
  const transfer = await touch(context, "restore", id);
  if (isCommitted(transfer)) throw conflict("That restore has been committed, and takes no more parts.");
  if ("blobs" in part) return stageBlobs(context, id, part);
  const table = transfer.manifest.tables.find(({ name }) => name === part.table);
  if (
    !table ||
    first + part.rows.length > table.rows ||
    part.rows.some((row) => row.length !== table.columns.length)
  )
    throw invalid(`These rows of ${part.table} are not as the manifest says.`);
  if (part.rows.length > 0) await context.db.batch(insertions(id, table, first, part.rows));
}

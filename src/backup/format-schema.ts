/** What a backup is made of, on the wire and in its file. A stored format: add to it, but change nothing in it. */
import * as v from "valibot";

export const FORMAT = 1;
export const BACKUP_PATH = "/rackwire/v1/backup";
export const RESTORE_PATH = "/rackwire/v1/restore";

/** The one table whose oldest rows may be pruned while it is read. Its rows come newest first. */
export const LOG_TABLE = "change_log";
export const ROWS_IN_PART = 500;
export const BLOBS_IN_PART = 100;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const name = v.pipe(v.string(), v.regex(/^\w{1,100}$/));

export const manifest = v.object({
  format: v.literal(FORMAT),
  id: v.pipe(v.string(), v.uuid()),
  /** The release that wrote it. */
  software: v.string(),
  /** How many migrations its database had. */
  level: count,
  taken_at: v.pipe(v.string(), v.isoTimestamp()),
  /** The ids of the keys that its secrets are sealed with. */
  keys: v.array(v.string()),
  tables: v.array(v.object({ name, columns: v.pipe(v.array(name), v.nonEmpty()), rows: count })),
});

const rowsPart = v.object({
  table: name,
  rows: v.pipe(v.array(v.array(v.union([v.string(), v.number(), v.null()]))), v.maxLength(ROWS_IN_PART)),
});

const blob = v.object({
  key: v.pipe(v.string(), v.nonEmpty(), v.maxBytes(1024)),
  metadata: v.record(v.string(), v.string()),
  base64: v.string(),
});

/** A key that comes again replaces the earlier blob. */
const blobsPart = v.object({ blobs: v.pipe(v.array(blob), v.maxLength(BLOBS_IN_PART)) });

export const part = v.union([rowsPart, blobsPart]);

export const begunBackup = v.object({
  manifest,
  /** How long the database did nothing else. */
  pause_ms: count,
});
export const backupPage = v.object({ part, next: v.nullable(v.string()) });

export const restoreRequest = v.strictObject({
  manifest,
  allow_missing_keys: v.optional(v.boolean(), false),
});
/** `committed`: an earlier try got that far, so no part is needed. */
export const begunRestore = v.object({
  id: v.string(),
  committed: v.boolean(),
  missing_keys: v.array(v.string()),
});
/** `first` is how many of the table's rows come before these, so that a repeat does no harm. */
export const restorePart = v.strictObject({ id: v.string(), first: v.optional(count, 0), part });
export const restoreEnding = v.strictObject({
  id: v.string(),
  blobs: count,
  keep_admin_password: v.optional(v.boolean(), false),
});
export const restoreReport = v.object({
  /** Otherwise ask again: older entries of the change log are still to be put in. */
  done: v.boolean(),
  rows: count,
  blobs: count,
  /** What the integrity check found. */
  problems: v.array(v.string()),
});

export type Manifest = v.InferOutput<typeof manifest>;
export type Listed = Manifest["tables"][number];
export type Part = v.InferOutput<typeof part>;
export type RowsPart = v.InferOutput<typeof rowsPart>;
export type BlobsPart = v.InferOutput<typeof blobsPart>;
export type RestoreEnding = v.InferOutput<typeof restoreEnding>;
export type RestoreReport = v.InferOutput<typeof restoreReport>;

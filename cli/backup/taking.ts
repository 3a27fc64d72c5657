/** Takes a backup of a running instance. */
import { randomBytes } from "node:crypto";
import { createWriteStream } from "node:fs";
import { open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { syncPath } from "../../agent-bridge/durable-file.ts";
import {
  BACKUP_PATH,
  backupPage,
  begunBackup,
  type Manifest,
  type Part,
} from "../../src/backup/format-schema.ts";
import { type Client, ifMissing } from "../client.ts";
import { Tally, toLines } from "./archive.ts";
import { onInterrupt, persisting } from "./persisting.ts";

export const summaryOf = ({ tables, ...about }: Manifest, blobs: number) => ({
  ...about,
  rows: tables.reduce((sum, { rows }) => sum + rows, 0),
  blobs,
});

async function* partsOf(client: Client, manifest: Manifest, tally: Tally): AsyncGenerator<Part> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const query = new URLSearchParams({ id: manifest.id, ...(cursor && { cursor }) });
    const { part, next } = await persisting(() =>
      client.read(backupPage, "GET", `${BACKUP_PATH}/part?${query}`),
    );
    tally.add(part);
    if (("rows" in part ? part.rows : part.blobs).length > 0) yield part;
    cursor = next;
  }
  // Before the last line is written, so that nobody takes a short backup for whole.
  tally.settle(manifest);
}

async function stream(client: Client, sink: Writable, removeDraft = async () => {}) {
  let end = async () => {};
  const forget = onInterrupt(() => Promise.all([removeDraft(), end()]));
  try {
    const begun = await client.read(begunBackup, "POST", BACKUP_PATH).catch(ifMissing);
    if (!begun) throw new Error(`${client.origin} has no ${BACKUP_PATH}: it is older than backups.`);
    const { manifest, pause_ms } = begun;
    // If this is lost, the sweep ends it.
    end = () =>
      client.request("DELETE", `${BACKUP_PATH}?id=${manifest.id}`).then(
        () => {},
        () => {},
      );
    const tally = new Tally();
    await pipeline(toLines(manifest, partsOf(client, manifest, tally)), createGzip(), sink);
    return { ...summaryOf(tally.settle(manifest), tally.blobs.size), pause_ms };
  } finally {
    await end();
    forget();
  }
}

/** The file has either what it had or all of the backup, and only its owner may read it. `-` is standard output. */
export async function takeBackup(client: Client, file: string) {
  if (file === "-") return stream(client, process.stdout);
  const existing = await stat(file).catch(() => undefined);
  if (existing?.isDirectory()) throw new Error(`${file} is a folder. Name a file.`);
  // A pipe or a device must not be replaced by a file.
  if (existing && !existing.isFile()) return stream(client, createWriteStream(file));

  const path = existing ? await realpath(file) : file;
  const draft = `${path}.${randomBytes(4).toString("hex")}.partial`;
  const handle = await open(draft, "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new Error(`cannot write in ${dirname(path)} (${error.code})`);
  });
  const removeDraft = () => rm(draft, { force: true });
  try {
    const summary = await stream(client, handle.createWriteStream(), removeDraft);
    await syncPath(draft);
    await rename(draft, path);
    await syncPath(dirname(path));
    return summary;
  } finally {
    await handle.close();
    await removeDraft();
  }
}

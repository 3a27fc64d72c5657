/** Checks a backup's file, and then sends it to an empty instance. */
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { type FileHandle, open, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { messageOf } from "../../agent-bridge/error-text.ts";
import { begunRestore, RESTORE_PATH, restoreReport } from "../../src/backup/format-schema.ts";
import type { Client } from "../client.ts";
import { readArchive } from "./archive.ts";
import { onInterrupt, persisting } from "./persisting.ts";

const CHUNK_BYTES = 256 * 1024;

/** A backup is read twice, so a pipe is first copied to a file that has no name. */
export async function openBackup(file: string): Promise<FileHandle> {
  const unreadable = (error: NodeJS.ErrnoException) => {
    throw new Error(`cannot read ${file} (${error.code})`);
  };
  if (file !== "-" && (await stat(file).catch(unreadable)).isFile()) return open(file).catch(unreadable);
  const path = join(tmpdir(), `rackwire-restore-${randomUUID()}`);
  const copy = await open(path, "wx+", 0o600);
  await rm(path);
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file))
      await copy.appendFile(chunk);
  } catch (error) {
    await copy.close();
    throw new Error(`cannot copy ${file} into ${tmpdir()}: ${messageOf(error)}`);
  }
  return copy;
}

/** Unlike the handle's own stream, it leaves the handle open however it ends. */
async function* chunksOf(handle: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ; ) {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export const checkBackup = (handle: FileHandle) => readArchive(Readable.from(chunksOf(handle)));

export interface RestoreOptions {
  allowMissingKeys?: boolean;
  keepAdminPassword?: boolean;
}

/** `checked` is what `checkBackup` gave. */
export async function restoreBackup(
  client: Client,
  handle: FileHandle,
  { manifest, blobs }: Awaited<ReturnType<typeof checkBackup>>,
  { allowMissingKeys = false, keepAdminPassword = false }: RestoreOptions,
) {
  const request = { manifest, allow_missing_keys: allowMissingKeys };
  const { id, committed, missing_keys } = await client.read(begunRestore, "POST", RESTORE_PATH, request);
  // If this is lost, the sweep or the next restore clears away.
  const abandon = () => client.request("DELETE", `${RESTORE_PATH}?id=${id}`).catch(() => {});
  const forget = onInterrupt(abandon);
  try {
    if (!committed)
      await readArchive(Readable.from(chunksOf(handle)), async (part, first) => {
        await persisting(() => client.request("PUT", `${RESTORE_PATH}/part`, { id, first, part }));
      });
    const ending = { id, blobs, keep_admin_password: keepAdminPassword };
    for (let isReplaced = false; ; isReplaced = true) {
      const { done, ...report } = await client
        .read(restoreReport, "POST", `${RESTORE_PATH}/finish`, ending)
        .catch((error: Error) => {
          if (!isReplaced) throw error;
          throw new Error(
            `the record is restored, but not yet its older events (${error.message}). Run this again with the backup's credentials, or leave them to the sweep.`,
          );
        });
      if (done) return { ...report, missing_keys };
    }
  } catch (error) {
    await abandon();
    throw error;
  } finally {
    forget();
  }
}

/** Reads and writes a disk or a dump byte for byte. */
import { createReadStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import type { GuestDisk } from "../../../src/bridges/protocol/disks.ts";
import { CommandFailure } from "../../handler.ts";
import { MIB } from "../disks/blocks.ts";

export type Data = AsyncIterable<Buffer>;

const ZEROS = Buffer.alloc(MIB);
const SYNC_EVERY_BYTES = 256 * MIB;

export const readRaw = (path: string, signal: AbortSignal, bytes = Number.POSITIVE_INFINITY): Data =>
  createReadStream(path, { highWaterMark: MIB, end: bytes - 1, signal });

const isZeros = (chunk: Buffer) => chunk.length <= MIB && chunk.equals(ZEROS.subarray(0, chunk.length));

export const tooLarge = ({ size }: GuestDisk) =>
  new CommandFailure("failed", `The data does not fit on the disk of ${size} MiB.`);

/** Gives the number of bytes. A regular file must be empty, and gets holes for zeros. */
export async function writeData(target: FileHandle, data: Data, disk?: GuestDisk): Promise<number> {
  const sparse = (await target.stat()).isFile();
  let [position, unsynced] = [0, 0];
  for await (const chunk of data) {
    if (disk && position + chunk.length > disk.size * MIB) throw tooLarge(disk);
    if (!sparse || !isZeros(chunk)) {
      const { bytesWritten } = await target.write(chunk, 0, chunk.length, position);
      if (bytesWritten < chunk.length) throw new CommandFailure("failed", "The storage is full.");
      unsynced += bytesWritten;
    }
    position += chunk.length;
    if (unsynced < SYNC_EVERY_BYTES) continue;
    await target.datasync();
    unsynced = 0;
  }
  return position;
}

/** Opens a disk to be overwritten. A file is emptied first. */
export async function overwriting(
  path: string,
  disk: GuestDisk,
  write: (target: FileHandle) => Promise<unknown>,
): Promise<void> {
  const target = await open(path, "r+");
  try {
    if ((await target.stat()).isFile()) {
      await target.truncate(0);
      await target.truncate(disk.size * MIB);
    }
    await write(target);
    await target.sync();
  } finally {
    await target.close();
  }
}

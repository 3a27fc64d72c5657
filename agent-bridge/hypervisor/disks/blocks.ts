/** Writes through a whole file or device. Sizes are in MiB. */
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { CommandFailure } from "../../handler.ts";

export const MIB = 2 ** 20;
/** So that the page cache never holds much that running guests would have to wait behind. */
const SYNC_EVERY = 256;

async function fill(
  path: string,
  [from, to]: [number, number],
  signal: AbortSignal,
  blockAt: (position: number) => Promise<Buffer | undefined> | Buffer,
): Promise<void> {
  const target = await open(path, constants.O_WRONLY);
  try {
    for (let at = from; at < to; at++) {
      signal.throwIfAborted();
      const block = await blockAt(at * MIB);
      if (block) await writeAll(target, block, at * MIB);
      if (at % SYNC_EVERY === SYNC_EVERY - 1) await target.datasync();
    }
    await target.datasync();
  } finally {
    await target.close();
  }
}

async function writeAll(target: FileHandle, block: Buffer, position: number): Promise<void> {
  const { bytesWritten } = await target.write(block, 0, block.length, position);
  if (bytesWritten < block.length) throw new CommandFailure("failed", "The disk's storage is full.");
}

export function wipe(path: string, from: number, to: number, signal: AbortSignal): Promise<void> {
  const zeros = Buffer.alloc(MIB);
  return fill(path, [from, to], signal, () => zeros);
}

/** With `sparse`, the target reads as zeros already. */
export async function copyBlocks(
  from: string,
  to: string,
  { size, sparse }: { size: number; sparse: boolean },
  signal: AbortSignal,
): Promise<void> {
  const [block, zeros] = [Buffer.alloc(MIB), Buffer.alloc(MIB)];
  const source = await open(from);
  await fill(to, [0, size], signal, async (position) => {
    const { bytesRead } = await source.read(block, 0, MIB, position);
    block.fill(0, bytesRead);
    return sparse && block.equals(zeros) ? undefined : block;
  }).finally(() => source.close());
}

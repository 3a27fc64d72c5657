/** An image as a list of parts, so that one which holds a large file is served without ever being put together. */
import { createReadStream } from "node:fs";

export interface FilePart {
  path: string;
  /** Where in the file the part starts. */
  offset?: number | undefined;
  length: number;
}

/** One with only a length is that many zeros. */
export type Part = Buffer | FilePart | { length: number };

const CHUNK_BYTES = 2 ** 18;

export const partOf = ({ path, bytes }: { path: string; bytes: number }): FilePart => ({
  path,
  length: bytes,
});

export const lengthOf = (parts: Part[]) => parts.reduce((sum, part) => sum + part.length, 0);

/** The same, and as many zeros as make the length a multiple of `unit`. */
export const padded = (parts: Part[], unit: number): Part[] => [
  ...parts,
  { length: (unit - (lengthOf(parts) % unit)) % unit },
];

/** The bytes from `start` up to, but not including, `end`. */
export async function* readParts(parts: Part[], start = 0, end = lengthOf(parts)): AsyncGenerator<Buffer> {
  let position = 0;
  for (const part of parts) {
    const [from, to] = [Math.max(start - position, 0), Math.min(end - position, part.length)];
    position += part.length;
    if (from >= to) continue;
    if (Buffer.isBuffer(part)) yield part.subarray(from, to);
    else if ("path" in part) {
      const { path, offset = 0 } = part;
      yield* createReadStream(path, {
        start: offset + from,
        end: offset + to - 1,
        highWaterMark: CHUNK_BYTES,
      });
    } else {
      for (let left = to - from; left > 0; left -= CHUNK_BYTES)
        yield Buffer.alloc(Math.min(left, CHUNK_BYTES));
    }
  }
}

/** A transfer's bytes on the wire. The last frame says whether the data was whole, so a cut never passes for its end. */
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { Data } from "../os/raw-data.ts";

const Kind = { data: 0, end: 1, failure: 2 };
/** A kind, and the length of what follows. */
const HEADER_BYTES = 5;

function header(kind: number, length: number): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES, kind);
  bytes.writeUInt32BE(length, 1);
  return bytes;
}

export async function* framed(data: Data): Data {
  try {
    for await (const chunk of data) {
      yield header(Kind.data, chunk.length);
      yield chunk;
    }
    yield header(Kind.end, 0);
  } catch (error) {
    const cause =
      error instanceof CommandFailure ? error.message : `It cannot be read (${errorCode(error)}).`;
    const text = Buffer.from(cause);
    yield Buffer.concat([header(Kind.failure, text.length), text]);
  }
}

export async function* unframed(wire: Data): Data {
  let pending: Buffer = Buffer.alloc(0);
  let dataLeft = 0;
  for await (const chunk of wire) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= (dataLeft > 0 ? 1 : HEADER_BYTES)) {
      if (dataLeft > 0) {
        const part = pending.subarray(0, dataLeft);
        pending = pending.subarray(part.length);
        dataLeft -= part.length;
        yield part;
        continue;
      }
      const [kind, length] = [pending.readUInt8(), pending.readUInt32BE(1)];
      if (kind === Kind.end) return;
      if (kind !== Kind.data) {
        if (pending.length < HEADER_BYTES + length) break;
        throw new CommandFailure("failed", `At the source: ${pending.subarray(HEADER_BYTES)}`);
      }
      pending = pending.subarray(HEADER_BYTES);
      dataLeft = length;
    }
  }
  throw new CommandFailure("failed", "The source closed the connection before the end of the data.");
}

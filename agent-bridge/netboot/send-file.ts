import { open } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { StoredFile } from "../images/store.ts";

/** One range. Anything else is ignored, as HTTP allows, and gets the whole file. */
function parseRange(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (!first) return last ? { start: Math.max(size - Number(last), 0), end: size - 1 } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: Math.min(last ? Number(last) : size, size - 1) };
}

/** Answers a GET or a HEAD. A name's content never changes, so `If-Range` needs no check. */
export async function sendFile(file: StoredFile, request: IncomingMessage, response: ServerResponse) {
  const range = parseRange(request.headers.range, file.bytes);
  if (range && range.start > range.end) {
    response.writeHead(416, { "content-range": `bytes */${file.bytes}` }).end();
    return;
  }
  const handle = await open(file.path);
  try {
    response.writeHead(range ? 206 : 200, {
      "content-type": "application/octet-stream",
      "content-length": range ? range.end - range.start + 1 : file.bytes,
      "accept-ranges": "bytes",
      ...(range && { "content-range": `bytes ${range.start}-${range.end}/${file.bytes}` }),
    });
    if (request.method === "HEAD") response.end();
    else await pipeline(handle.createReadStream({ ...range, highWaterMark: 2 ** 18 }), response);
  } finally {
    await handle.close();
  }
}

import { access } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { lengthOf, type Part, readParts } from "../images/parts.ts";

/** One range. Anything else is ignored, as HTTP allows, and gets the whole file. */
function parseRange(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (!first) return last ? { start: Math.max(size - Number(last), 0), end: size - 1 } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: Math.min(last ? Number(last) : size, size - 1) };
}

/**
 * Answers a GET or a HEAD, and gives the range that was sent, if any. A name's content never changes, so
 * `If-Range` needs no check.
 */
export async function sendFile(parts: Part[], request: IncomingMessage, response: ServerResponse) {
  const size = lengthOf(parts);
  const range = parseRange(request.headers.range, size);
  if (range && range.start > range.end) {
    response.writeHead(416, { "content-range": `bytes */${size}` }).end();
    return undefined;
  }
  // While an error can still be told by the status.
  for (const path of new Set(parts.flatMap((part) => ("path" in part ? [part.path] : []))))
    await access(path);
  const { start, end } = range ?? { start: 0, end: size - 1 };
  response.writeHead(range ? 206 : 200, {
    "content-type": "application/octet-stream",
    "content-length": end - start + 1,
    "accept-ranges": "bytes",
    ...(range && { "content-range": `bytes ${start}-${end}/${size}` }),
  });
  if (request.method === "HEAD") return void response.end();
  await pipeline(readParts(parts, start, end + 1), response).catch((error) => {
    // A client may hang up as soon as it has the last byte.
    if (!response.writableEnded) throw error;
  });
  return { start, end };
}

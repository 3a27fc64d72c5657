/** Checks a file against its digest. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { CommandFailure } from "../handler.ts";
import { printableUrl } from "../printable-url.ts";
import type { Digest } from "./checksum.ts";
import type { Download } from "./source.ts";
import type { StoredFile, Writer } from "./store.ts";

function requireMatch(url: URL, digest: Digest, actual: string): void {
  if (actual === digest.value) return;
  throw new CommandFailure(
    "failed",
    `${printableUrl(url)} has the wrong ${digest.algorithm} checksum: expected ${digest.value}, got ${actual}. Check image_checksum, and the file on its server.`,
  );
}

/** Returns the SHA-256, which the agent checks whatever the user's algorithm was. */
export async function copyVerified(
  { url, digest }: { url: URL; digest: Digest | undefined },
  download: Download,
  writer: Writer,
  signal: AbortSignal,
): Promise<string> {
  const sha256 = createHash("sha256");
  const other = digest && digest.algorithm !== "sha256" ? createHash(digest.algorithm) : undefined;
  await writer.reserve(download.bytes ?? 0);
  for await (const chunk of download.body) {
    signal.throwIfAborted();
    sha256.update(chunk);
    other?.update(chunk);
    await writer.write(chunk);
  }
  const own = sha256.digest("hex");
  if (digest) requireMatch(url, digest, other?.digest("hex") ?? own);
  return own;
}

export async function verifyStored(file: StoredFile, url: URL, digest: Digest, signal: AbortSignal) {
  if (digest.algorithm === "sha256") return requireMatch(url, digest, file.sha256);
  const hash = createHash(digest.algorithm);
  for await (const chunk of createReadStream(file.path, { signal })) hash.update(chunk);
  requireMatch(url, digest, hash.digest("hex"));
}

/** Digests, and the files that list them. */
import { posix } from "node:path";
import { CHECKSUM_ALGORITHMS } from "../../src/bridges/protocol/commands.ts";

export interface Digest {
  algorithm: (typeof CHECKSUM_ALGORITHMS)[number];
  value: string;
}

const HEX_LENGTH: Record<Digest["algorithm"], number> = { md5: 32, sha256: 64, sha512: 128 };

/** The algorithm follows from the length. */
export function parseDigest(text: string): Digest | undefined {
  const algorithm = CHECKSUM_ALGORITHMS.find((each) => HEX_LENGTH[each] === text.length);
  return algorithm && /^[\da-f]+$/i.test(text) ? { algorithm, value: text.toLowerCase() } : undefined;
}

/** `DIGEST  name` and `DIGEST *name` are GNU's forms, `SHA256 (name) = DIGEST` is BSD's. */
const LINE_FORMATS = [
  /^(?<hex>[\da-f]+)\s+\*?(?<name>.+)$/i,
  /^(?:MD5|SHA256|SHA512|SHA2-256|SHA2-512) ?\((?<name>.+)\) ?= ?(?<hex>[\da-f]+)$/i,
];

/**
 * Finds the digest of the file at `path` (a URL's, decoded) in a list, or takes the only thing in it.
 * Where several lines fit, the one that names most of the path wins, and then the strongest.
 */
export function findDigest(list: string, path: string): Digest | undefined {
  const lines = list
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
  const bare = lines.length === 1 ? parseDigest(lines.join("")) : undefined;
  if (bare) return bare;

  const candidates = lines.flatMap((line) => {
    const { hex = "", name = "" } =
      LINE_FORMATS.map((format) => format.exec(line)).find(Boolean)?.groups ?? {};
    const digest = parseDigest(hex);
    if (!digest || posix.basename(name) !== posix.basename(path)) return [];
    const listed = posix.join("/", name);
    return [{ digest, fit: path.endsWith(listed) ? listed.length : 0 }];
  });
  candidates.sort((a, b) => b.fit - a.fit || b.digest.value.length - a.digest.value.length);
  return candidates[0]?.digest;
}

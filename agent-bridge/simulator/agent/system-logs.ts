import { gzipSync } from "node:zlib";

const BLOCK = 512;

/** A .tar.gz with the one file `journal`, in base64, as the real agent gives it. */
export function systemLogs(lines: string[]): string {
  const text = Buffer.from(`${lines.join("\n")}\n`);
  const archive = Buffer.alloc(BLOCK * (3 + Math.ceil(text.length / BLOCK)));
  archive.write("journal", 0);
  archive.write("0000644", 100);
  archive.write(text.length.toString(8).padStart(11, "0"), 124);
  archive.write(" ".repeat(8), 148);
  const checksum = archive.reduce((sum, byte) => sum + byte, 0);
  archive.write(`${checksum.toString(8).padStart(6, "0")}\0`, 148);
  text.copy(archive, BLOCK);
  return gzipSync(archive).toString("base64");
}

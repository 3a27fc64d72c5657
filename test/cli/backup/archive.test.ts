import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readArchive } from "../../../cli/backup/archive.ts";
import { persisting } from "../../../cli/backup/persisting.ts";
import { RequestFailed } from "../../../cli/client.ts";

const text = readFileSync("test/released/d6c7997/backup.jsonl", "utf8");
const lines = text.split(/(?<=\n)/);
const whole = gzipSync(text);
const flipped = Buffer.from(whole).fill(
  whole[whole.length >> 1] ^ 1,
  whole.length >> 1,
  (whole.length >> 1) + 1,
);

test("a whole file is read, however it is cut into chunks", async () => {
  const chunks = Array.from({ length: Math.ceil(whole.length / 100) }, (_, at) =>
    whole.subarray(at * 100, at * 100 + 100),
  );
  expect(await readArchive(Readable.from(chunks))).toMatchObject({
    manifest: { format: 1, level: 2 },
    blobs: 2,
  });
});

test.for([
  ["is empty", Buffer.alloc(0), /cut short|not a Rackwire backup/],
  ["is of another kind", Buffer.from("name,mac\n"), "not a Rackwire backup"],
  ["is another gzip", gzipSync("name,mac\n"), "not a Rackwire backup"],
  ["is cut in the middle", whole.subarray(0, whole.length >> 1), "cut short"],
  ["lacks its last byte", whole.subarray(0, -1), "cut short"],
  ["has one bit wrong", flipped, "damaged"],
  ["lacks its last line", gzipSync(lines.slice(0, -1).join("")), "cut short"],
  ["lacks a part", gzipSync(lines.toSpliced(2, 1).join("")), "checksum is wrong"],
  ["was edited", gzipSync(text.replace("deployed", "Deployed")), "checksum is wrong"],
  ["is two in a row", Buffer.concat([whole, whole]), "follows its end"],
  ["has a later format", gzipSync('{"rackwire_backup":{"format":2}}\n'), "from a newer Rackwire"],
])("a file that %s is refused", async ([, bytes, message]) => {
  await expect(readArchive(Readable.from([bytes]))).rejects.toThrow(message);
});

test("a part is asked for again after a server's fault, but not after a refusal", async () => {
  const statuses = [500, 404, 503];
  const request = () => Promise.reject(new RequestFailed(statuses.shift(), "no"));
  await expect(persisting(request)).rejects.toMatchObject({ status: 404 });
});

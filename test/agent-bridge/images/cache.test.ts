import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { digest, failure, MAC, newRun, sha256Of, startSite } from "../provisioning-site.ts";

function publish(site, name, content) {
  site.origin.routes[`/os/${name}`] = content;
  return { url: `${site.origin.url}/os/${name}`, checksum: sha256Of(content) };
}
const cache = (site, image, run?) => site.command("image.cache", { image }, run);
const downloads = (site, name) => site.origin.calls.filter(({ path }) => path === `/os/${name}`).length;
const stored = (site) => readdirSync(join(site.state, "images"));

function qcow2(offset?, value?) {
  const header = Buffer.alloc(512);
  header.write("QFI\xfb\0\0\0\x03", "latin1");
  if (offset) header[offset] = value;
  return header;
}

test("downloads once for concurrent users, and keeps the file but no rubbish across a restart", async () => {
  const site = await startSite();
  const image = publish(site, "disk", "a disk");
  const results = await Promise.all(Array.from({ length: 20 }, () => cache(site, image)));
  expect(results).toEqual(Array(20).fill({ format: "raw", bytes: 6 }));
  const complete = stored(site);
  writeFileSync(join(site.state, "images", "0".repeat(32)), "half a download");
  await site.restart();
  await cache(site, image);
  expect([downloads(site, "disk"), stored(site)]).toEqual([1, complete]);
});

test("downloads again what was deleted from under it", async () => {
  const site = await startSite();
  const image = publish(site, "disk", "a disk");
  await cache(site, image);
  for (const name of stored(site)) rmSync(join(site.state, "images", name));
  expect(await cache(site, image)).toEqual({ format: "raw", bytes: 6 });
});

test("a download goes on for the others when one user cancels, and ends with the last", async () => {
  const site = await startSite();
  const image = publish(site, "disk", "a disk");
  const answers = [];
  site.origin.routes["/os/disk"] = (response) => answers.push(response) && response.write("a ");
  const [alone, first] = [new AbortController(), new AbortController()];
  const abandoned = cache(site, image, newRun({ signal: alone.signal }));
  await vi.waitUntil(() => stored(site).length === 1, 10_000);
  alone.abort();
  await expect(abandoned).rejects.toThrow(/abort/);
  expect(stored(site)).toEqual([]);

  const [cancelled, patient] = [cache(site, image, newRun({ signal: first.signal })), cache(site, image)];
  await vi.waitUntil(() => answers.length === 2, 10_000);
  first.abort();
  await expect(cancelled).rejects.toThrow(/abort/);
  answers[1].end("disk");
  expect(await patient).toEqual({ format: "raw", bytes: 6 });
});

test("a wrong checksum fails at once with both digests, keeps nothing and hides the URL's secrets", async () => {
  const site = await startSite();
  const url = `${publish(site, "disk", "a disk").url.replace("//", "//me:secret@")}?signature=secret`;
  const error = await cache(site, { url, checksum: sha256Of("another") }).catch((thrown) => thrown);
  expect(error.message).toContain(`expected ${digest("another")}, got ${digest("a disk")}`);
  expect(error.message + site.lines.join()).not.toContain("secret");
  expect([downloads(site, "disk"), stored(site)]).toEqual([1, []]);
});

test.each([
  ["a bare digest", `${digest("a disk", "md5")}\n`],
  ["GNU lines", `${digest("x")}  other-disk\n${digest("a disk")}  disk\n`],
  ["binary mode, with CRLF", `${digest("a disk", "sha512").toUpperCase()} *./disk\r\n`],
  [
    "signed BSD lines",
    `-----BEGIN PGP SIGNED MESSAGE-----\n# disk: 6 bytes\nSHA256 (disk) = ${digest("a disk")}\n`,
  ],
  ["one name in two folders", `${digest("x")}  old/disk\n${digest("a disk")}  os/disk\n`],
])("reads a checksum file with %s", async (_name, list) => {
  const site = await startSite();
  const image = { ...publish(site, "disk", "a disk"), checksum: { url: publish(site, "SUMS", list).url } };
  const { checksum, ...found } = await cache(site, image);
  expect(found).toEqual({ format: "raw", bytes: 6 });
  expect(checksum.value).toBe(digest("a disk", checksum.algorithm));
});

test("names the cause when a source is wrong", async () => {
  const site = await startSite();
  const image = publish(site, "disk", "a disk");
  const at = (name, route) => {
    site.origin.routes[`/os/${name}`] = route;
    return { ...image, url: `${site.origin.url}/os/${name}` };
  };
  const cases = [
    [{ url: image.url }, "refused", /needs a checksum/],
    [{ ...image, url: "disk.raw" }, "refused", /http, https or file URL/],
    [{ ...image, format: "qcow2" }, "refused", /declared as qcow2, but it is raw/],
    [
      { ...image, checksum: { url: publish(site, "SUMS", `${digest("x")}  other`).url } },
      "failed",
      /has no MD5/,
    ],
    [{ url: `file://${site.files}/` }, "refused", /not a regular file/],
    [at("missing", undefined), "failed", /HTTP 404/],
    [at("private", (response) => response.writeHead(403).end()), "denied", /HTTP 403/],
    [
      at("moved", (response) => response.writeHead(302, { location: "/elsewhere" }).end()),
      "refused",
      /allow-list/,
    ],
    [
      at("cut", (response) => response.write("a ", () => response.destroy())),
      "unreachable",
      /cut the connection/,
    ],
  ];
  for (const [given, kind, message] of cases)
    await expect(cache(site, given)).rejects.toMatchObject(failure(kind, message));
});

test.each([
  ["backing file", qcow2(15, 104)],
  ["external data file", qcow2(79, 4)],
  ["encrypted", qcow2(35, 2)],
  ["version 1", qcow2(7, 1)],
  ["VMDK", "KDMV"],
  ["gzip", gzipSync("a disk")],
  ["empty", ""],
])("refuses an image: %s", async (problem, content) => {
  const site = await startSite();
  await expect(cache(site, publish(site, "disk", content))).rejects.toMatchObject(
    failure("refused", problem),
  );
});

test("a local file needs no checksum, and is read again when it changes", async () => {
  const site = await startSite();
  const path = join(site.files, "disk");
  writeFileSync(path, "a disk");
  expect(await cache(site, { url: `file://${path}` })).toEqual({ format: "raw", bytes: 6 });
  writeFileSync(path, qcow2());
  expect(await cache(site, { url: `file://${path}` })).toEqual({ format: "qcow2", bytes: 512 });
});

test("evicts the least recently used file, but never a boot target's", async () => {
  const site = await startSite({ netboot: { cache_size_gib: 250 / 2 ** 30 } });
  await site.command("netboot.set", { macs: [MAC] });
  await site.restart();
  const [a, b, c] = ["a", "b", "c"].map((name) => publish(site, name, name.repeat(100)));
  for (const image of [a, b, a, c, a, b]) {
    await cache(site, image);
    const now = Date.now();
    await vi.waitUntil(() => Date.now() > now, { interval: 1 });
  }
  expect(["a", "b", "c"].map((name) => downloads(site, name))).toEqual([1, 2, 1]);

  const large = publish(site, "large", "x".repeat(240));
  await expect(cache(site, large)).rejects.toThrow(/no room.*cache_size_gib/);
  await site.command("netboot.clear", {});
  expect(await cache(site, large)).toEqual({ format: "raw", bytes: 240 });
});

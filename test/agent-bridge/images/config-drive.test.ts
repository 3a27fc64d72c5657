import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { encodeConfigDrive } from "../../../agent-bridge/images/config-drive.ts";
import { buildIso } from "../../../agent-bridge/images/iso9660.ts";
import { failure, newRun, startSite } from "../provisioning-site.ts";

const ISO = buildIso("config-2", { user_data: "#cloud-config" });
const PACKED = gzipSync(ISO);

async function encode(site, drive) {
  return gunzipSync(Buffer.from(await encodeConfigDrive(drive, site.parts.allow, newRun().signal), "base64"));
}

/** Walks a directory as a reader would, and gives each file's text by its path. */
function read(image, record, nameOf, prefix = "") {
  const start = record.readUInt32LE(2) * 2048;
  const data = image.subarray(start, start + record.readUInt32LE(10));
  if (!(record[25] & 2)) return [[prefix.slice(1), data.toString()]];
  const children = [];
  for (let at = 0; at < data.length; at += data[at] || 2048 - (at % 2048)) {
    if (data[at]) children.push(data.subarray(at, at + data[at]));
  }
  return children.slice(2).flatMap((child) => read(image, child, nameOf, `${prefix}/${nameOf(child)}`));
}

function rockRidgeName(record) {
  const at = 33 + (record[32] | 1);
  return record.toString("utf8", at + 5, at + record[at + 2]);
}
const jolietName = (record) =>
  Buffer.from(record.subarray(33, 33 + record[32]))
    .swap16()
    .toString("utf16le");

test("files become an image labelled config-2, with Rock Ridge and Joliet names", async () => {
  const files = {
    "openstack/latest/meta_data.json": '{"name":"nœud"}',
    "openstack/latest/user_data": "x".repeat(5000),
    "openstack/2012-08-10/empty": "",
    ...Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`openstack/content/é${n}`, `${n}`])),
  };
  const image = await encode(await startSite(), { type: "files", files });
  expect(image.toString("latin1", 0x8028, 0x8048).trim()).toBe("config-2");
  expect(Object.fromEntries(read(image, image.subarray(0x8000 + 156), rockRidgeName))).toEqual(files);
  expect(Object.fromEntries(read(image, image.subarray(0x8800 + 156), jolietName))).toEqual(files);
});

test.each([[["/a"]], [["a/../b"]], [["a", "a/b"]], [["a/b", "a"]], [["x".repeat(65)]], [["a;1"]]])(
  "refuses the paths %j",
  (paths) => {
    expect(() => buildIso("config-2", Object.fromEntries(paths.map((path) => [path, ""])))).toThrow(
      /cannot hold the path/,
    );
  },
);

test.each([
  ["plain", ISO],
  ["gzipped", PACKED],
  ["in wrapped base64", PACKED.toString("base64").replace(/.{76}/g, "$&\n")],
])("downloads an image that is %s", async (_name, content) => {
  const site = await startSite();
  site.origin.routes["/os/drive"] = content;
  expect((await encode(site, { type: "url", url: `${site.origin.url}/os/drive` })).equals(ISO)).toBe(true);
});

test("refuses what the agent could not use, or would download itself", async () => {
  const site = await startSite();
  const cases = [
    [{ type: "image", base64: `${site.origin.url}/os/drive` }, /not an ISO 9660 or FAT/],
    [{ type: "image", base64: PACKED.subarray(0, 100).toString("base64") }, /damaged gzip/],
    [
      { type: "image", base64: gzipSync(Buffer.alloc(2 ** 26 + 1), { level: 1 }).toString("base64") },
      /64 MiB/,
    ],
    [{ type: "url", url: `${site.origin.url}/elsewhere` }, /allow-list/],
  ];
  for (const [drive, message] of cases)
    await expect(encode(site, drive)).rejects.toMatchObject(failure("refused", message));
  expect(site.origin.calls).toEqual([]);
});

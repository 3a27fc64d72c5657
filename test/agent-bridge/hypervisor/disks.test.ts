import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import {
  createFile,
  findFile,
  removeFile,
  renameFile,
} from "../../../agent-bridge/hypervisor/disks/files.ts";
import { volumePath } from "../../../agent-bridge/hypervisor/disks/lvm.ts";
import { parseMirrors } from "../../../agent-bridge/hypervisor/disks/mirror-state.ts";
import { runTool } from "../../../agent-bridge/hypervisor/disks/tool.ts";
import { driveBackend } from "../../../agent-bridge/hypervisor/kvm/devices.ts";
import { findDisk } from "../../../agent-bridge/hypervisor/kvm/resources.ts";
import { HYPERVISOR_DEFAULTS } from "../../../src/bridges/protocol/hypervisor-parameters.ts";

const root = mkdtempSync(join(tmpdir(), "disks-"));
const [allowed, outside] = [join(root, "files"), join(root, "files-2")];
const host = {
  config: { file_storage_paths: [allowed], shared_file_storage_paths: [], volume_groups: ["guests"] },
};
const file = (path) => ({ type: "file", path });

for (const folder of [allowed, outside]) mkdirSync(folder);
writeFileSync(join(outside, "precious"), "data");
symlinkSync(outside, join(allowed, "link"));
symlinkSync(join(outside, "precious"), join(allowed, "alias"));
afterAll(() => rmSync(root, { recursive: true }));

test.for([
  ["beside the folder", file(`${outside}/precious`)],
  ["through ..", file(`${allowed}/../files-2/precious`)],
  ["through a linked folder", file(`${allowed}/link/precious`)],
  ["that is a link", file(`${allowed}/alias`)],
  ["that is relative", file("files/disk")],
  ["of another template", { type: "sharedfile", path: `${allowed}/disk` }],
])("a path %s is neither made, found nor removed", async ([, volume]) => {
  for (const action of [createFile, findFile, removeFile])
    await expect(action(host, volume, 1)).rejects.toThrow("not acceptable for file storage");
  expect(readdirSync(outside)).toEqual(["precious"]);
});

test("making, renaming and removing a file can each be repeated", async () => {
  const [from, to] = [file(`${allowed}/old/disk0`), file(`${allowed}/new/disk0`)];
  for (const _ of [1, 2]) await createFile(host, from, 4);
  for (const _ of [1, 2]) await renameFile(host, from, to);
  expect(await findFile(host, to)).toMatchObject({ path: to.path, size: 4 });
  for (const _ of [1, 2]) await removeFile(host, to);
  expect([existsSync(`${allowed}/old`), existsSync(`${allowed}/new`)]).toEqual([false, false]);
});

test("a volume group that the config does not list is refused", () => {
  expect(volumePath(host, { vg: "guests", name: "a" })).toBe("/dev/guests/a");
  expect(() => volumePath(host, { vg: "system", name: "root" })).toThrow("not for instances");
});

test("a tool's failure does not repeat a secret", async () => {
  const failed = runTool(
    "sh",
    "-c",
    'echo "bad option $0" >&2; exit 1',
    `--shared-secret=${"5e".repeat(30)}`,
  );
  await expect(failed).rejects.toThrow("sh failed: bad option --shared-secret=***");
});

test("each mirror's state and progress are read from /proc/drbd", () => {
  const mirrors = parseMirrors(`version: 8.4.11 (api:1/proto:86-101)
 0: cs:Unconfigured
 1: cs:SyncSource ro:Primary/Secondary ds:UpToDate/Inconsistent C r-----
    ns:1024 nr:0 dw:0 dr:1024 al:8 bm:0 lo:0 pe:0 ua:0 ap:0 ep:1 wo:f oos:7168
\t[==>.................] sync'ed: 12.5% (7168/8192)K
\tfinish: 1:02:03 speed: 1,024 (1,024) K/sec

12: cs:WFConnection ro:Secondary/Unknown ds:Diskless/DUnknown C r-----
`);
  expect([...mirrors.keys()]).toEqual([1, 12]);
  expect(mirrors.get(1)).toMatchObject({
    role: "Primary",
    peerDisk: "Inconsistent",
    percent: 12.5,
    secondsLeft: 3723,
  });
  expect(mirrors.get(12)).toMatchObject({ connection: "WFConnection", disk: "Diskless", percent: null });
});

test.for([
  ["sharedfile", true],
  ["file", false],
])("a %s disk has direct I/O by default: %s", async ([type, direct]) => {
  const volume = { type, path: `${allowed}/${type}/disk0` };
  const sharing = { config: { ...host.config, shared_file_storage_paths: [allowed] } };
  await createFile(sharing, volume, 1);
  const drive = await findDisk(sharing, { uuid: "disk", volume });
  expect(driveBackend(HYPERVISOR_DEFAULTS.kvm, drive).file.cache).toEqual({ direct });
});

import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { clusterOf, creation } from "../../support/cluster.ts";
import { useRackwire } from "../../support/rackwire.ts";

const MIB = 2 ** 20;
const rackwire = useRackwire();
const { run, failure, create } = clusterOf(rackwire);

const withFiles = (more = {}) => ({
  disk_template: "file",
  disks: [{ size: 8 }],
  pnode: "node1",
  start: false,
  ...more,
});
const at = (name, action) => `/2/instances/${name}/${action}`;
const folderOf = (node, name) => join(rackwire.state, "disks", node, name);
const filesOf = (node, name) =>
  readdirSync(folderOf(node, name))
    .sort((one, other) => one.at(-1).localeCompare(other.at(-1)))
    .map((file) => join(folderOf(node, name), file));
const sizes = (files) => files.map((file) => statSync(file).size / MIB);
const prereq = (code, message) => ({
  errorClass: "OpPrereqError",
  code,
  message: expect.stringContaining(message),
});

test("a file instance's disks are sparse files on its node, and go with it", async () => {
  await create("files", withFiles({ disks: [{ size: "1G" }, { size: 10, mode: "ro", name: "data" }] }));
  const files = filesOf("node1", "files");
  expect(sizes(files)).toEqual([1024, 12]);
  expect(statSync(files[0]).blocks).toBe(0);
  expect(await run("PUT", at("files", "activate-disks"))).toEqual([
    ["node1", "disk/0", files[0]],
    ["node1", "disk/1", files[1]],
  ]);
  await run("DELETE", "/2/instances/files");
  expect(existsSync(folderOf("node1", "files"))).toBe(false);
});

test.for([
  [{ disks: [{ mode: "rw" }] }, "Missing disk size"],
  [{ disks: [{ size: 0 }] }, "Invalid disk size"],
  [{ disks: [{ size: "big" }] }, "not a valid size"],
  [{ disks: [{ size: 8, mode: "x" }] }, "Invalid disk access mode"],
  [{ disks: [{ size: 8, colour: "red" }] }, "Unknown parameter 'colour'"],
  [{ disks: [{ size: 8, name: "7" }] }, "Purely numeric"],
  [{ disks: [{ size: 8, vg: "--force" }] }, "Invalid volume group"],
  [{ disks: [{ adopt: "root" }] }, "does not support"],
  [{ file_storage_dir: "../../etc" }, "is not a folder under"],
  [{ file_storage_dir: "/srv/ganeti/file-storage-2" }, "is not a folder under"],
  [{ file_driver: "blktap" }, "does not support"],
])("%j is refused before anything is made", async ([more, message]) => {
  expect((await failure("POST", "/2/instances", creation("bad", withFiles(more)))).message).toContain(
    message,
  );
  expect(existsSync(folderOf("node1", "bad"))).toBe(false);
});

test("a disk grows by an amount or to a size, and keeps its data", async () => {
  await create("grown", withFiles({ start: true }));
  const [file] = filesOf("node1", "grown");
  writeFileSync(file, "kept", { flag: "r+" });
  const grow = at("grown", "disk/0/grow");
  await run("POST", grow, { amount: 4 });
  await run("POST", `${grow}?dry-run=1`, { amount: 100 });
  expect(sizes([file])).toEqual([12]);
  await run("POST", grow, { amount: 20, absolute: true });
  expect(sizes([file])).toEqual([20]);
  expect(readFileSync(file).toString("utf8", 0, 4)).toBe("kept");

  expect(await failure("POST", grow, { amount: 8, absolute: true })).toEqual(
    prereq("wrong_state", "(8M) is smaller than current disk size (20M)"),
  );
  expect(await failure("POST", grow, { amount: 2 ** 20 })).toEqual(prereq("wrong_input", "violates policy"));
  expect(await failure("POST", at("grown", "disk/1/grow"), { amount: 4 })).toEqual(
    prereq("wrong_input", "Invalid disk index: 1"),
  );
  expect((await rackwire.request("POST", at("grown", "disk/x/grow"), { amount: 4 })).status).toBe(404);
});

test("the disks of a running instance are deactivated only by force", async () => {
  await create("busy", withFiles({ start: true }));
  expect(await failure("PUT", at("busy", "deactivate-disks"))).toEqual(
    prereq("wrong_state", "cannot shutdown disks"),
  );
  expect(await run("PUT", at("busy", "deactivate-disks?force=1"))).toBeNull();
});

test("only a lost disk is recreated, and a failed grow leaves its recorded size", async () => {
  await create("lost", withFiles({ disks: [{ size: 8 }, { size: 8 }] }));
  const [kept, lost] = filesOf("node1", "lost");
  rmSync(lost);
  expect((await failure("PUT", at("lost", "startup"))).message).toContain("missing");
  await run("PUT", at("lost", "shutdown"));
  expect((await failure("POST", at("lost", "disk/1/grow"), { amount: 40 })).message).toContain("missing");
  expect((await failure("POST", at("lost", "recreate-disks"), {})).message).toContain(
    `${kept} exists already`,
  );
  await run("POST", at("lost", "recreate-disks"), { disks: [1] });
  expect(filesOf("node1", "lost")[0]).toBe(kept);
  expect(sizes(filesOf("node1", "lost"))).toEqual([8, 8]);
});

test("disks are recreated on another node all together, with new sizes", async () => {
  await create("moved", withFiles({ disks: [{ size: 8 }, { size: 8 }] }));
  const path = at("moved", "recreate-disks");
  expect(await failure("POST", path, { disks: [0], nodes: ["node2"] })).toEqual(
    prereq("wrong_input", "partially"),
  );
  await run("POST", path, {
    disks: [
      [0, { size: 16 }],
      [1, {}],
    ],
    nodes: ["node2"],
  });
  expect(sizes(filesOf("node2", "moved"))).toEqual([16, 8]);
  expect((await run("PUT", at("moved", "activate-disks")))[0][0]).toBe("node2");
});

test("a create that fails on the host leaves no instance, and nothing of another's is removed", async () => {
  const obstacle = folderOf("node1", "blocked");
  writeFileSync(obstacle, "not a folder");
  expect((await failure("POST", "/2/instances", creation("blocked", withFiles()))).errorClass).toBe(
    "OpExecError",
  );
  expect(readFileSync(obstacle, "utf8")).toBe("not a folder");
  rmSync(obstacle);
  await create("blocked", withFiles());
});

test("replace-disks takes the old query form, and only mirrored instances", async () => {
  await create("single", withFiles());
  const path = at("single", "replace-disks");
  expect((await failure("POST", `${path}?mode=replace_on_primary&disks=0,%201`)).message).toContain(
    "expected one secondary",
  );
  expect((await rackwire.request("POST", `${path}?mode=replace_auto&disks=a`)).status).toBe(400);
  expect(await failure("POST", path, { mode: "replace_new_secondary" })).toEqual(
    prereq("wrong_input", "either an iallocator"),
  );
});

test("a node's storage lists its folder, with what its disks may grow to", async () => {
  await create("counted", withFiles({ pnode: "node3", disks: [{ size: 24 }] }));
  const path = "/2/nodes/node3/storage";
  expect(await run("GET", `${path}?storage_type=file&output_fields=node,type,name,used,allocatable`)).toEqual(
    [["node3", "file", "/srv/ganeti/file-storage", 24, true]],
  );
  expect((await rackwire.request("GET", path)).status).toBe(400);
  expect(await failure("GET", `${path}?storage_type=lvm-pv&output_fields=name`)).toEqual(
    prereq("wrong_input", "No disk template of storage type 'lvm-vg'"),
  );
  expect(await failure("PUT", `${path}/modify?storage_type=file&name=x&allocatable=0`)).toEqual(
    prereq("wrong_input", "can not be modified"),
  );
  expect(await failure("PUT", `${path}/repair?storage_type=file&name=x`)).toEqual(
    prereq("wrong_input", "can not be repaired"),
  );
});

test("with prealloc_wipe_disks, new and added space is written through", async () => {
  await run("PUT", "/2/modify", { prealloc_wipe_disks: true });
  await create("wiped", withFiles({ disks: [{ size: 4 }] }));
  const [file] = filesOf("node1", "wiped");
  writeFileSync(file, "kept", { flag: "r+" });
  await run("POST", at("wiped", "disk/0/grow"), { amount: 4 });
  await run("PUT", "/2/modify", { prealloc_wipe_disks: false });
  expect(statSync(file).blocks * 512).toBeGreaterThanOrEqual(8 * MIB);
  expect(readFileSync(file).toString("utf8", 0, 4)).toBe("kept");
});

test("a conversion to shared files carries the data over, and removes the old ones", async () => {
  const templates = ["diskless", "file", "sharedfile"];
  await run("PUT", "/2/modify", {
    enabled_disk_templates: templates,
    ipolicy: { "disk-templates": templates },
  });
  await create("converted", withFiles());
  const [old] = filesOf("node1", "converted");
  writeFileSync(old, "kept", { flag: "r+" });
  await run("PUT", at("converted", "modify"), { disk_template: "sharedfile" });
  expect(readFileSync(filesOf("shared", "converted")[0]).toString("utf8", 0, 4)).toBe("kept");
  expect(existsSync(dirname(old))).toBe(false);
});

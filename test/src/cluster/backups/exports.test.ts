/** Between two bridges, so the data crosses the network. */
import { randomBytes } from "node:crypto";
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { expect, test } from "vitest";
import { clusterOf, creation } from "../../../support/cluster.ts";
import { textIn, useOsHosts } from "../../../support/os-hosts.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const MIB = 2 ** 20;
const definitions = {
  packed: {
    "parameters.list": "fail A script\nNotes Any text\npassword For root",
    create: 'printf "data of $INSTANCE_NAME" | dd of="$DISK_0_PATH" conv=notrunc status=none',
    export: `echo 100 >&$EXP_SIZE_FD; head -c 100 "$EXPORT_DEVICE" | base64 >/dev/stdout
      [ "$OSP_FAIL" != export ] || { echo "cannot mount" >&2; exit 1; }`,
    import:
      '[ "$OSP_FAIL" != import ]; base64 -d /dev/stdin | dd of="$IMPORT_DEVICE" conv=notrunc status=none',
  },
};

const rackwire = useRackwire(["--no-bridge"]);
const [one, two] = useOsHosts(rackwire, { one: definitions, two: definitions }).hosts;
const { get, job, run, failure, create } = clusterOf(rackwire);

const at = (name, action) => `/2/instances/${name}/${action}`;
const onOne = (more = {}) => ({
  disk_template: "file",
  disks: [{ size: 4 }],
  pnode: "one",
  start: false,
  ...more,
});
const imported = (src_path, more = {}) =>
  onOne({ mode: "import", os_type: null, disks: [], src_path, ...more });
const exportTo = (name, destination, more = {}) => run("PUT", at(name, "export"), { destination, ...more });
const exportsOn = (host) => (existsSync(host.path("exports")) ? readdirSync(host.path("exports")) : []);
const dumpsOf = (host, name) =>
  readdirSync(host.path("exports", name))
    .filter((file) => file !== "config.ini")
    .map((file) => host.path("exports", name, file));

const NOTES = "#cloud-config\nusers:\n  - name: 100% jack\n";

test("an OS's scripts export an instance to another host, and import it as a second one like it", async () => {
  await create(
    "web",
    onOne({
      os_type: "packed",
      disks: [{ size: 4, name: "root" }],
      nics: [{ mac: "aa:00:00:00:00:07", link: "br7" }],
      beparams: { vcpus: 3 },
      osparams: { Notes: NOTES },
      osparams_private: { password: "private words" },
      tags: ["blue"],
    }),
  );
  expect(await run("PUT", at("web", "prepare-export?mode=local"))).toBeNull();
  expect(await exportTo("web", "two")).toEqual([true, [true]]);
  const [disk] = one.disksOf("web");
  expect(one.environmentOf("packed", "export")).toMatchObject({
    EXPORT_INDEX: "0",
    EXPORT_DEVICE: disk,
    EXPORT_DISK_PATH: disk,
  });
  expect(atob(readFileSync(dumpsOf(two, "web")[0], "utf8"))).toBe("data of web".padEnd(100, "\0"));
  expect(statSync(two.path("exports/web/config.ini")).mode & 0o077).toBe(0);

  await create("copy", imported("web", { nics: [{}] }));
  expect(textIn(one.disksOf("copy")[0])).toBe("data of web");
  expect(one.environmentOf("packed", "import")).toMatchObject({
    IMPORT_INDEX: "0",
    IMPORT_DEVICE: one.disksOf("copy")[0],
    DISK_0_NAME: "root",
    DISK_0_SIZE: "4",
    INSTANCE_BE_vcpus: "3",
    OSP_NOTES: NOTES,
    OSP_PASSWORD: "private words",
  });
  expect(one.environmentOf("packed", "rename")).toMatchObject({
    OLD_INSTANCE_NAME: "web",
    INSTANCE_NAME: "copy",
  });
  expect(await get(at("copy", "tags"))).toEqual(["blue"]);
});

test("each transfer has a key of its own, which like a private parameter is in no job, change, journal or log", async () => {
  const keys = [one, two].flatMap((host) => host.sent("transfer.offer")).map(({ key }) => key);
  expect(new Set(keys).size).toBe(2);
  const told = [
    await get("/2/jobs?bulk=1"),
    await rackwire.changes(),
    one.traces,
    two.traces,
    rackwire.process.output(),
  ];
  expect(JSON.stringify(told)).not.toMatch(new RegExp([...keys, "private words"].join("|")));
});

test("an instance that is removed by its export comes back with its MAC address, and the older export goes", async () => {
  await run("PUT", at("web", "startup"));
  await exportTo("web", "one", { remove_instance: true });
  expect([exportsOn(one), exportsOn(two), existsSync(one.path("files/web"))]).toEqual([["web"], [], false]);
  await create("web", imported(null, { pnode: "two" }));
  expect(textIn(two.disksOf("web")[0])).toBe("data of web");
  expect(two.environmentOf("packed", "import")).toMatchObject({
    NIC_0_MAC: "aa:00:00:00:00:07",
    NIC_0_LINK: "br7",
  });
});

test.for(["none", "gzip"])(
  "disks with no scripts are copied byte for byte and stay sparse, with compression %s",
  async (compress) => {
    const [name, copy] = [`raw-${compress}`, `copy-${compress}`];
    await create(name, onOne({ disks: [{ size: 8 }, { size: 4 }] }));
    for (const disk of one.disksOf(name)) writeFileSync(disk, randomBytes(100_000), { flag: "r+" });
    expect(await exportTo(name, "two", { compress })).toEqual([true, [true, true]]);
    await create(copy, imported(`/var/lib/ganeti/export/${name}`, { src_node: "two", compress }));
    const [before, after] = [name, copy].map((each) =>
      Buffer.concat(one.disksOf(each).map((disk) => readFileSync(disk))),
    );
    expect([after.length, after.equals(before)]).toEqual([12 * MIB, true]);
    for (const file of [...dumpsOf(two, name), ...one.disksOf(copy)])
      expect(statSync(file).blocks * 512).toBeLessThan(2 * MIB);
  },
);

test("a failed export keeps the last one, and the instance runs again", async () => {
  await exportTo("copy", "two");
  const [dump] = dumpsOf(two, "copy");
  const before = [exportsOn(two), statSync(dump).ino];
  await run("PUT", at("copy", "modify"), { osparams: { fail: "export" } });
  await run("PUT", at("copy", "startup"));
  const starts = one.sent("guests.start").length;
  expect(
    (await failure("PUT", at("copy", "export"), { destination: "two", remove_instance: true })).message,
  ).toMatch(/OS export script failed.*cannot mount/s);
  expect([exportsOn(two), statSync(dump).ino]).toEqual(before);
  expect([textIn(one.disksOf("copy")[0]), one.sent("guests.start").length]).toEqual([
    "data of web",
    starts + 1,
  ]);
});

test("a running instance's files have no snapshot, so they are exported only with long_sleep", async () => {
  await create("busy", onOne({ start: true }));
  expect((await failure("PUT", at("busy", "export"), { destination: "one" })).message).toContain(
    "--long-sleep",
  );
  await exportTo("busy", "one", { long_sleep: true });
  expect(exportsOn(one)).toContain("busy");
});

test.for([
  ["export", { destination: "two", compress: "rm -rf" }, "Compression tool not allowed"],
  ["export", { destination: "three" }, "three"],
  ["export", { destination: "two", zero_free_space: true }, "does not support"],
  ["export", { destination: [], mode: "remote" }, "does not support"],
  ["prepare-export?mode=remote", undefined, "does not support"],
])("%s refuses %j", async ([action, body, message]) => {
  expect((await failure("PUT", at("raw-none", action), body)).message).toContain(message);
});

test("an import that fails, or reaches outside the export folder, leaves no instance", async () => {
  cpSync(two.path("exports/raw-none"), two.path("elsewhere"), { recursive: true });
  symlinkSync(two.path("elsewhere"), two.path("exports/linked"));
  rmSync(dumpsOf(two, "raw-gzip")[0]);
  for (const [more, message] of [
    [imported("nothing"), "No export found"],
    [imported("copy", { nics: [{}], osparams: { fail: "import" } }), "OS import script failed"],
    [imported("raw-none", { disks: [{ size: 4 }, { size: 4 }] }), "does not fit"],
    [imported("raw-gzip"), "is missing"],
    [imported("../elsewhere", { src_node: "two" }), "not under the exports directory"],
    [imported(two.path("elsewhere"), { src_node: "two" }), "not under the exports directory"],
    [imported("linked", { src_node: "two" }), "not under the exports directory"],
    [imported("copy", { mode: "remote-import" }), "does not support"],
  ]) {
    expect((await failure("POST", "/2/instances", creation("failed", more))).message).toContain(message);
    expect(existsSync(one.path("files/failed"))).toBe(false);
  }
});

test("a forthcoming instance whose commit fails is still reserved", async () => {
  const small = imported("raw-none", { disks: [{ size: 4 }, { size: 4 }] });
  await create("later", { ...small, forthcoming: true });
  const { uuid, status, "disk.uuids": disks } = await get("/2/instances/later");
  const committing = creation("later", { ...small, commit: true });
  expect((await failure("POST", "/2/instances", committing)).message).toContain("does not fit");
  expect(await get("/2/instances/later")).toMatchObject({ uuid, status, "disk.uuids": disks });
  await create("later", imported("raw-none", { commit: true }));
});

test("an import with fewer disks than the export has warns of the rest", async () => {
  const body = creation("few", imported("raw-none", { disks: [{ size: 8 }] }));
  const { status, oplog } = await job("POST", "/2/instances", body);
  expect([status, JSON.stringify(oplog)]).toEqual([
    "success",
    expect.stringContaining("Only 1 of the export's 2"),
  ]);
});

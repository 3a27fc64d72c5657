/** LVM and DRBD through the API, on three hosts that are QEMU guests. The tests run in order, and build on each other. */
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { clusterOf, creation } from "../../support/cluster.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { until } from "../ovn/processes.ts";
import { prepareHosts } from "./hosts.ts";

const MINUTE_MS = 60_000;
vi.setConfig({ testTimeout: 15 * MINUTE_MS });

const rackwire = useRackwire(["--no-bridge"]);
const { get, ended, run, failure, create } = clusterOf(rackwire);
const hosts = {};
const tokens = {};
let lab;

beforeAll(async () => {
  lab = await prepareHosts(["host1", "host2", "host3"], new URL(rackwire.url).port);
  for (const host of lab.hosts) {
    hosts[host.name] = host;
    tokens[host.name] = (await rackwire.ok("POST", "/rackwire/v1/bridges", { name: host.name })).token;
  }
  await Promise.all(lab.hosts.map((host) => host.boot(tokens[host.name])));
  await until("the hosts have joined", async () => (await get("/2/nodes")).length === 3, 10 * MINUTE_MS);
}, 45 * MINUTE_MS);

beforeEach(({ onTestFailed }) =>
  onTestFailed(async () => {
    const state = "cat /proc/drbd; lvm lvs; dmesg | tail -n 25; tail -n 5 /tmp/bridge.log";
    for (const host of lab.hosts) console.log(`${host.name}:\n${await host.shell(state).catch(String)}`);
  }),
);

afterAll(() => lab?.remove());

const at = (name, action) => `/2/instances/${name}/${action}`;
const remove = (name) => run("DELETE", `/2/instances/${name}`);
const replace = (body) => run("POST", at("mirrored", "replace-disks"), body);
const mirrored = (more = {}) => ({
  disk_template: "drbd",
  disks: [{ size: 16 }],
  pnode: "host1",
  snode: "host2",
  ...more,
});

const volumesOn = async (node) =>
  (await hosts[node].shell("ls /dev/guests 2>/dev/null || true")).split(/\s+/).filter(Boolean);
const mirrorsOn = async (node) =>
  (await hosts[node].shell("cat /proc/drbd")).match(/cs:\S+ ro:\S+ ds:\S+/g) ?? [];
const inSync = (roles) => [`cs:Connected ro:${roles} ds:UpToDate/UpToDate`];

/** The first disk, where the API says that it is. */
async function diskOf(name) {
  const [[node, , path]] = await run("PUT", at(name, "activate-disks"));
  const shell = (line) => hosts[node].shell(line);
  // Files are in memory, where there is no direct I/O.
  const flags = path.startsWith("/dev/") ? "iflag=direct" : "";
  const digest = () => shell(`dd if=${path} bs=1M count=8 ${flags} 2>/dev/null | md5sum`);
  return {
    node,
    digest,
    size: async () => Number(await shell(`blockdev --getsize64 ${path}`)) / 2 ** 20,
    /** Gives the digest of the new data. */
    fill: () => shell(`dd if=/dev/urandom of=${path} bs=1M count=8 iflag=fullblock conv=fsync`).then(digest),
  };
}

async function expectNothingLeft() {
  for (const node of Object.keys(hosts))
    expect([node, await volumesOn(node), await hosts[node].shell("drbdsetup show all")]).toEqual([
      node,
      [],
      "",
    ]);
}

/** What the mirrored instance's first disk should hold. */
let data;

async function expectData(node) {
  const disk = await diskOf("mirrored");
  expect([disk.node, await disk.digest()]).toEqual([node, data]);
  return disk;
}

test("a plain instance is created, grown and removed", async () => {
  await create("plain", { disk_template: "plain", disks: [{ size: 16 }], pnode: "host1" });
  const disk = await diskOf("plain");
  const written = await disk.fill();
  expect(await disk.size()).toBe(16);
  await run("POST", at("plain", "disk/0/grow"), { amount: 8 });
  expect([await disk.size(), await disk.digest()]).toEqual([24, written]);
  await remove("plain");
  await expectNothingLeft();
});

test("an export has all of a volume that LVM rounded up", async () => {
  await create("odd", { disk_template: "plain", disks: [{ size: 5 }], pnode: "host1", start: false });
  const written = await (await diskOf("odd")).fill();
  await run("PUT", at("odd", "export"), { destination: "host1", remove_instance: true });
  await create("odd", { mode: "import", disk_template: "plain", pnode: "host1" });
  expect(await (await diskOf("odd")).digest()).toBe(written);
  await remove("odd");
});

test("a drbd instance is created in sync, and grown", async () => {
  await create("mirrored", mirrored());
  expect(await mirrorsOn("host1")).toEqual(inSync("Primary/Secondary"));
  const disk = await diskOf("mirrored");
  data = await disk.fill();
  await run("POST", at("mirrored", "disk/0/grow"), { amount: 8 });
  expect([await disk.size(), await disk.digest()]).toEqual([24, data]);
});

test("the peers share a secret that is in no job, change, journal or log", async () => {
  const secretOn = async (node) =>
    /shared-secret\s+"(\w+)"/.exec(await hosts[node].shell("drbdsetup show all"))?.[1];
  const secret = await secretOn("host1");
  expect(secret).toHaveLength(60);
  expect(await secretOn("host2")).toBe(secret);
  const told = [
    await get("/2/jobs?bulk=1"),
    await rackwire.changes(),
    await run("GET", at("mirrored", "info")),
  ];
  expect(JSON.stringify(told)).not.toContain(secret);
  const kept = await hosts.host1.shell("find /tmp/bridge /tmp/bridge.log -type f | xargs cat");
  expect([kept.includes("disks.activate"), kept.includes(secret)]).toEqual([true, false]);
});

test("it keeps its data through a failover, and a migration back", async () => {
  await run("PUT", at("mirrored", "failover"), {});
  data = await (await expectData("host2")).fill();
  await run("PUT", at("mirrored", "migrate"), {});
  expect(await mirrorsOn("host1")).toEqual(inSync("Primary/Secondary"));
  expect(await hosts.host1.shell("drbdsetup show all")).not.toContain("allow-two-primaries");
  await expectData("host1");
});

test("it is exported from a snapshot while it runs, and imports as a plain instance on another host", async () => {
  const before = await volumesOn("host1");
  await run("PUT", at("mirrored", "export"), { destination: "host2", shutdown: false, compress: "gzip" });
  expect(await volumesOn("host1")).toEqual(before);
  await create("copy", { mode: "import", src_path: "mirrored", disk_template: "plain", pnode: "host3" });
  const copy = await diskOf("copy");
  expect([copy.node, await copy.size(), await copy.digest()]).toEqual(["host3", 24, data]);
  await remove("copy");
});

test.for([
  ["replace_on_secondary", "host2"],
  ["replace_on_primary", "host1"],
])("it keeps its data through %s, on new volumes", async ([mode, node]) => {
  const before = await volumesOn(node);
  await replace({ mode });
  const after = await volumesOn(node);
  expect([after.length, after.filter((name) => before.includes(name))]).toEqual([2, []]);
  expect(await mirrorsOn("host1")).toEqual(inSync("Primary/Secondary"));
  await expectData("host1");
});

test("replace_auto replaces the side that has lost its disk, and nothing else", async () => {
  const [primary, secondary] = [await volumesOn("host1"), await volumesOn("host2")];
  await hosts.host2.shell("drbdsetup detach 0");
  expect((await failure("PUT", at("mirrored", "failover"), {})).message).toContain("degraded");
  await replace({ mode: "replace_auto" });
  expect(await volumesOn("host1")).toEqual(primary);
  expect(await volumesOn("host2")).not.toEqual(secondary);
  expect(await mirrorsOn("host2")).toEqual(inSync("Secondary/Primary"));
});

test("jobs that fail on a host leave no volume behind, and the mirror whole", async () => {
  const modify = (volume, allocatable) =>
    run("PUT", `/2/nodes/host3/storage/modify?storage_type=lvm-pv&name=${volume}&allocatable=${allocatable}`);
  const before = await volumesOn("host1");
  for (const volume of ["/dev/vda", "/dev/vdb"]) await modify(volume, 0);
  expect(
    await run("GET", "/2/nodes/host3/storage?storage_type=lvm-pv&output_fields=name,allocatable"),
  ).toEqual([
    ["/dev/vda", false],
    ["/dev/vdb", false],
  ]);
  expect(
    (await failure("POST", "/2/instances", creation("doomed", mirrored({ snode: "host3" })))).message,
  ).toContain("host3");
  for (const volume of ["/dev/vda", "/dev/vdb"]) await modify(volume, 1);

  // With its first minor taken, the new secondary fails once its volumes are made.
  await hosts.host3.shell("drbdsetup new-resource other; drbdsetup new-minor other 0 0");
  const body = { mode: "replace_new_secondary", remote_node: "host3" };
  expect((await failure("POST", at("mirrored", "replace-disks"), body)).message).toContain("host3");
  await hosts.host3.shell("drbdsetup down other");
  expect([
    await volumesOn("host1"),
    await volumesOn("host3"),
    await hosts.host3.shell("drbdsetup show all"),
  ]).toEqual([before, [], ""]);
  expect(await mirrorsOn("host1")).toEqual(inSync("Primary/Secondary"));
});

test("it keeps its data on a new secondary that the allocator chooses", async () => {
  await replace({ mode: "replace_new_secondary", iallocator: "hail" });
  expect([await volumesOn("host2"), await mirrorsOn("host2")]).toEqual([[], []]);
  expect(await mirrorsOn("host3")).toEqual(inSync("Secondary/Primary"));
});

test("it keeps its data when its secondary is evacuated, and when it comes back", async () => {
  const { jobs } = await run("POST", "/2/nodes/host3/evacuate", { mode: "secondary-only" });
  expect(await Promise.all(jobs.map(async ([, id]) => (await ended(id)).status))).toEqual(["success"]);
  expect([await volumesOn("host3"), await mirrorsOn("host2")]).toEqual([[], inSync("Secondary/Primary")]);
  await replace({ mode: "replace_new_secondary", remote_node: "host3", early_release: true });
  await expectData("host1");
});

test("it keeps its data when its primary loses power, which removes its old volumes once it is back", async () => {
  await hosts.host1.machine.kill();
  await until(
    "the secondary has lost its peer",
    async () => /WFConnection/.test(await mirrorsOn("host3")),
    5 * MINUTE_MS,
  );
  await run("PUT", "/2/nodes/host1/role?force=1", JSON.stringify("offline"));
  await run("PUT", at("mirrored", "failover"), { ignore_consistency: true });
  await expectData("host3");
  await replace({ mode: "replace_new_secondary", remote_node: "host2" });
  expect(await mirrorsOn("host3")).toEqual(inSync("Primary/Secondary"));

  await hosts.host1.boot(tokens.host1);
  const comeBack = () =>
    run("PUT", "/2/nodes/host1/role?force=1", JSON.stringify("regular")).then(() => true);
  await until("the host is back", comeBack, 10 * MINUTE_MS);
  expect(await hosts.host1.shell("lvm lvs --noheadings")).toBe("");
});

test("it keeps its data through conversions to plain, drbd and file, and is removed", async () => {
  const convert = (body) => run("PUT", at("mirrored", "modify"), body);
  await run("PUT", at("mirrored", "shutdown"));
  await convert({ disk_template: "plain" });
  expect([(await volumesOn("host3")).length, await volumesOn("host2")]).toEqual([1, []]);
  await expectData("host3");
  await convert({ disk_template: "drbd", remote_node: "host1" });
  await run("PUT", at("mirrored", "failover"), {});
  await expectData("host1");
  await convert({ disk_template: "file" });
  await expectData("host1");
  await expectNothingLeft();
  await convert({ disk_template: "drbd", iallocator: "hail" });
  await expectData("host1");
  await remove("mirrored");
  await expectNothingLeft();
});

test("a group that has lost a physical volume is repaired, and its instance gets new disks", async () => {
  const storage = "/2/nodes/host2/storage";
  await run("PUT", `${storage}/modify?storage_type=lvm-pv&name=/dev/vda&allocatable=0`);
  await create("unlucky", { disk_template: "plain", disks: [{ size: 8 }], pnode: "host2", start: false });
  await run("PUT", `${storage}/modify?storage_type=lvm-pv&name=/dev/vda&allocatable=1`);
  await hosts.host2.shell("lvm vgchange -an; dd if=/dev/zero of=/dev/vdb bs=1M count=2 conv=fsync");
  await run("PUT", `${storage}/repair?storage_type=lvm-vg&name=guests`);
  expect(await run("GET", `${storage}?storage_type=lvm-pv&output_fields=name`)).toEqual([["/dev/vda"]]);
  await run("POST", at("unlucky", "recreate-disks"), {});
  expect(await (await diskOf("unlucky")).size()).toBe(8);
  await remove("unlucky");
  await expectNothingLeft();
});

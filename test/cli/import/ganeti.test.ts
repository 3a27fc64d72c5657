/** One move from a small Ganeti. Each test goes on from the last. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "selfsigned";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { BridgeProcess } from "../../support/bridge-process.ts";
import { clusterOf } from "../../support/cluster.ts";
import { Ganeti, ganetiDisk, ganetiNic } from "../../support/ganeti.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { until } from "../../support/site.ts";

const rackwire = useRackwire(["--no-bridge"]);
const cluster = clusterOf(rackwire);
const ganeti = new Ganeti();
const bridges = [];
const trusting = ["--ca-file", join(rackwire.state, "rapi.pem")];

ganeti.info.enabled_hypervisors = ["fake", "kvm", "xen-pvm"];
ganeti.info.enabled_disk_templates = ["diskless", "file", "drbd", "rbd"];
ganeti.info.volume_group_name = "xenvg";
ganeti.info.uid_pool = [[1000, 1100]];
const [one, two] = [1, 2].map((number) => ganeti.addNode(`node${number}.example.com`, `192.0.2.${number}`));
two.custom_ndparams = { spindle_count: 4, oob_program: "/bin/oob" };
const lan = ganeti.add("network", "lan", {
  ...{ network: "10.7.0.0/29", external_reservations: "10.7.0.0, 10.7.0.1, 10.7.0.7" },
  group_list: [["main", "bridged", "br7", ""]],
});
const onLan = { network: lan.uuid, ip: "10.7.0.2" };
const web = ganeti.addInstance("web", one.name, {
  ...{ hypervisor: "fake", admin_state: "up", tags: ["prod"] },
  nics: [ganetiNic("AA:00:00:00:00:01", onLan)],
});
const children = ["data", "meta"].map((part) => ({ logical_id: ["xenvg", `db.disk0_${part}`] }));
ganeti.addInstance("db", one.name, {
  disks: [ganetiDisk("drbd", [two.uuid, one.uuid, 11000, 5, 0, null], { children })],
  custom_hvparams: { acpi: false, kvm_extra: "-object secret,data=hunter2" },
});
const REFUSED = {
  xen: [{ hypervisor: "xen-pvm" }, /hypervisor 'xen-pvm'/],
  ceph: [{ disks: [ganetiDisk("rbd", ["rbd", "image"])] }, /disk template 'rbd'/],
  mixed: [{ disks: [ganetiDisk("file", ["loop", "/a/b"]), ganetiDisk("plain", ["vg", "lv"])] }, /several/],
  climber: [{ disks: [ganetiDisk("file", ["loop", "/srv/../etc/shadow"])] }, /disk 0's logical_id/],
  option: [{ disks: [ganetiDisk("plain", ["xenvg", "--all"])] }, /disk 0's logical_id/],
  "../up": [{}, /Its name/],
  linked: [{ nics: [ganetiNic("aa:00:00:00:00:02", { nicparams: { link: "-x" } })] }, /NIC link/],
  "same-mac": [{ nics: [ganetiNic("aa:00:00:00:00:01")] }, /mac aa:00:00:00:00:01 is in use/],
  "same-ip": [{ nics: [ganetiNic("aa:00:00:00:00:03", onLan)] }, /ip 10.7.0.2 is in use/],
  "same-port": [{ network_port: 11000 }, /port 11000 is in use/],
  "same-minor": [
    { disks: [ganetiDisk("drbd", [one.uuid, two.uuid, 11001, 1, 5, null], { children })] },
    /minor 5 is in use/,
  ],
};
for (const [name, [fields]] of Object.entries(REFUSED)) ganeti.addInstance(name, one.name, fields);
const predicates = [
  ["jobid", [">", "id", "watermark"]],
  ["opcode", ["==", "OP_ID", "OP_GROUP_ADD"]],
];
ganeti.add("filter", null, {
  watermark: 90_000,
  priority: 0,
  predicates,
  action: "REJECT",
  reason_trail: [],
});

const [nine, ten] = ["9aaaaaaa", "10aaaaaa"].map((start) => `${start}-0000-4000-8000-000000000000`);
ganeti.objects.filter[0].uuid = ten;
ganeti.add("filter", null, { uuid: nine, watermark: 4, priority: 1, predicates: [], action: "CONTINUE" });

async function importing(...args) {
  const { code, stdout, output } = await ganeti.importInto(rackwire, [...trusting, "--json", ...args]);
  expect(code, output).toBe(2);
  return JSON.parse(stdout);
}

async function startHost(name, address) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name });
  const hypervisor = { name, address, hypervisors: ["fake"], memory_mb: 4096, built_in_oses: ["noop"] };
  const bridge = new BridgeProcess({ url: rackwire.url, token, hardware_types: [], hypervisor });
  bridges.push(bridge);
  return bridge.start();
}

const reported = (name) =>
  until(async () => (await rackwire.request("GET", `/2/nodes/${name}`)).body.mtotal === 4096);
const changeCount = async () =>
  (await rackwire.changes()).filter(({ type }) => /^cluster(?!.node.report)|epoch/.test(type)).length;
const itemNamed = ({ items }, name) => items.find((item) => item.name === name);

beforeAll(async () => {
  // As Ganeti makes it: for this name, whatever the cluster's, and in one file with its key.
  const made = await generate([{ name: "commonName", value: "ganeti.example.com" }], {
    keyType: "ec",
    algorithm: "sha256",
  });
  writeFileSync(trusting[1], made.private + made.cert);
  await ganeti.start({ key: made.private, cert: made.cert });
  await startHost(one.name, "192.0.2.1");
  await reported(one.name);
});

afterAll(async () => {
  ganeti.stop();
  for (const bridge of bridges) await bridge.stop();
});

describe("rackwire import ganeti", () => {
  let report;

  it("says how to mend an unknown certificate and a wrong password", async () => {
    const [untrusted, refused] = await Promise.all([
      ganeti.importInto(rackwire),
      ganeti.importInto(rackwire, trusting, "wrong"),
    ]);
    expect(untrusted).toMatchObject({ code: 1, output: expect.stringContaining("--ca-file") });
    expect(refused).toMatchObject({ code: 1, output: expect.stringContaining("RACKWIRE_SOURCE_PASSWORD") });
  });

  it("writes nothing in a dry run, which reports what the import then does", async () => {
    const before = await changeCount();
    const dry = await importing("--dry-run");
    expect(await changeCount()).toBe(before);
    report = await importing();
    expect({ ...dry, dry_run: false }).toEqual(report);
    expect(report.counts.instance).toMatchObject({ created: 2, skipped: Object.keys(REFUSED).length });
    expect(
      ganeti.requests.filter((each) => !/^GET \/2\/(info|query|jobs|\S+\/info\?static=1)/.test(each)),
    ).toEqual([]);
  });

  it("lists what it cannot carry, without the values", () => {
    for (const [name, [, reason]] of Object.entries(REFUSED))
      expect(itemNamed(report, name).reason).toMatch(reason);
    expect(report.items.flatMap(({ dropped = [] }) => dropped.map(({ field }) => field)).sort()).toEqual([
      "enabled_disk_templates.rbd",
      "enabled_hypervisors.xen-pvm",
      "hvparams.kvm_extra",
      "ndparams.oob_program",
      "uid_pool",
    ]);
    expect(JSON.stringify(report)).not.toContain("hunter2");
  });

  it("keeps uuids, serial numbers and times, and makes Ganeti's node of a host that had joined", async () => {
    const stamps = ({ uuid, serial_no, ctime, mtime }) => ({ uuid, serial_no, ctime, mtime });
    expect(await cluster.get("/2/info")).toMatchObject({
      uuid: ganeti.info.uuid,
      name: ganeti.info.name,
      master: one.name,
    });
    expect(await cluster.get("/2/groups?bulk=1")).toMatchObject([stamps(ganeti.objects.group[0])]);
    expect(await cluster.get(`/2/nodes/${one.name}`)).toMatchObject({ ...stamps(one), mtotal: 4096 });
    expect(await cluster.get("/2/networks/lan")).toMatchObject({
      map: "XXX....X",
      group_list: lan.group_list,
    });
    expect(await cluster.get("/2/instances/web")).toMatchObject({
      ...stamps(web),
      tags: ["prod"],
      status: "ERROR_down",
    });
    const { db } = await cluster.run("GET", "/2/instances/db/info?static=1");
    expect(db).toMatchObject({
      snodes: [two.name],
      disks: [{ drbd_info: { primary_minor: 0, secondary_minor: 5 } }],
    });
    expect(db.hv_instance).toEqual({ acpi: false });
  });

  it("lists the filters in Ganeti's two orders", async () => {
    expect(await cluster.get("/2/filters")).toMatchObject([{ uuid: ten }, { uuid: nine }]);
    expect(await cluster.get("/2/filters?bulk=1")).toMatchObject([
      { uuid: nine, watermark: 4 },
      { uuid: ten, watermark: 0 },
    ]);
  });

  it("makes the imported node of a host that joins later, but not under another name", async () => {
    const misnamed = await startHost("node2", "192.0.2.99");
    await until(() => /seems to be the imported node node2.example.com/.test(misnamed.process.output()));
    await misnamed.kill();
    await startHost(two.name, "192.0.2.2");
    await reported(two.name);
    expect(await cluster.get("/2/nodes?bulk=1")).toMatchObject([
      { uuid: one.uuid },
      { uuid: two.uuid, serial_no: 7 },
    ]);
  });

  it("changes nothing the second time", async () => {
    const before = await changeCount();
    const { counts } = await importing();
    expect(Object.values(counts).map(({ created, updated, kept }) => created + updated + kept)).toEqual([
      0, 0, 0, 0, 0, 0,
    ]);
    expect(await changeCount()).toBe(before);
  });

  it("follows Ganeti while it observes, and names what Ganeti has removed", async () => {
    Object.assign(web, { pnode: two.name, serial_no: 9, mtime: web.mtime + 1 });
    ganeti.objects.instance.splice(1);
    const again = await importing();
    expect(again.counts.instance).toMatchObject({ updated: 1, kept: 1 });
    expect(itemNamed(again, "db").reason).toMatch(/Ganeti has no such instance/);
    expect(await cluster.get("/2/instances/web")).toMatchObject({ pnode: two.name, serial_no: 9 });
  });

  it("names an old record that stands in for a new namesake, or for an instance that it could not read", async () => {
    const { uuid } = ganeti.addInstance("db", one.name);
    web.hypervisor = "xen-pvm";
    const { items, notes } = await importing("--dry-run");
    web.hypervisor = "fake";
    ganeti.objects.instance.splice(1);
    expect(items.filter(({ name }) => name === "db")).toMatchObject([
      { id: uuid, outcome: "skipped" },
      { outcome: "kept", reason: expect.stringContaining("Rackwire will start it") },
    ]);
    expect(notes).toContainEqual(expect.stringContaining("still has web from an earlier import"));
  });

  it("skips a document whose values cannot be made text", async () => {
    const items = [{ uuid: { toString: 1 }, name: { toString: 1 } }];
    for (const kind of ["cluster", "network", "group", "node", "instance", "filter"])
      expect(await rackwire.ok("POST", "/rackwire/v1/import/ganeti", { kind, items })).toMatchObject({
        items: [{ outcome: "skipped" }],
      });
  });

  it("gives out no imported address after resume, and applies the filters to new jobs", async () => {
    await rackwire.command("resume", "--yes");
    const asking = (nic) => ({
      __version__: 1,
      mode: "create",
      instance_name: "new",
      os_type: "noop",
      disk_template: "diskless",
      disks: [],
      pnode: one.name,
      nics: [nic],
    });
    for (const nic of [{ mac: "aa:00:00:00:00:01" }, { network: "lan", ip: "10.7.0.2" }])
      expect((await cluster.failure("POST", "/2/instances", asking(nic))).code).toBe("resource_not_unique");
    expect((await cluster.job("POST", "/2/groups", { group_name: "more" })).status).toBe("canceled");
  });

  it("overwrites nothing once Rackwire acts, and takes no second cluster", async () => {
    Object.assign(web, { pnode: one.name, mtime: Date.now() / 1000 + 60 });
    expect(itemNamed(await importing(), "web")).toMatchObject({
      outcome: "kept",
      reason: expect.stringContaining("primary_node"),
    });
    ganeti.info.uuid = crypto.randomUUID();
    const other = await ganeti.importInto(rackwire, trusting);
    expect(other).toMatchObject({ code: 1, output: expect.stringContaining("one Rackwire is one cluster") });
  });
});

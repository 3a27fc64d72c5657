/** Migration, failover, evacuation and fencing. `c` is also a bare metal node, whose BMC `a` reaches. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startRack } from "../../../../agent-bridge/simulator/rack.ts";
import { HOST_REPORT_PATH } from "../../../../src/bridges/protocol/hosts.ts";
import { runningOn, useClusterSite } from "../../../support/cluster-site.ts";
import { until } from "../../../support/site.ts";

const site = useClusterSite({
  a: { hardware_types: ["redfish"], allow: { bmc_networks: ["127.0.0.1/32"] } },
  b: { hypervisor: { memory_mb: 1024 } },
  c: { hypervisor: { machine: "sim-1" } },
});
const { cluster, rackwire, hosts } = site;
const migrating = ({ path }, body) => ["PUT", `${path}/migrate`, body];
const failingOver = ({ path }, body) => ["PUT", `${path}/failover`, body];
const refusal = async (...request) => (await cluster.failure(...request)).message;
const comesToRest = (instance, host) =>
  expect.poll(() => site.whereIs(instance), { timeout: 30_000 }).toEqual(runningOn(host));

afterEach(async () => {
  expect(site.doubles.splice(0)).toEqual([]);
  await site.removeAll();
});

describe("a migration", () => {
  test("takes the guest and its port to the named node, or to the allocator's", async () => {
    const web = await site.create("web", "a");
    await cluster.run(...migrating(web, { target_node: "b" }));
    expect(await site.whereIs(web)).toEqual(runningOn("b"));
    await hosts.a.modify({ drained: true });
    await cluster.run(...migrating(web, { mode: "non-live" }));
    expect(await site.whereIs(web)).toEqual(runningOn("c"));
    expect(await refusal(...migrating(web, { target_node: "a" }))).toBe("Can't use drained node a");
    const { events } = await cluster.get("/rackwire/v1/timeline/instances/web?type=cluster.instance.move");
    expect(events).toHaveLength(2);
    const ofMachine = await rackwire.enrol({ name: "sim-1", driver: "redfish" });
    const joined = await cluster.get("/rackwire/v1/timeline/nodes/sim-1?type=cluster.instance.move");
    expect(joined.events).toEqual([events[0]]);
    await rackwire.ok("DELETE", `/v1/nodes/${ofMachine.uuid}`);
    await hosts.a.modify({ drained: false });
  });

  test("is refused before anything moves", async () => {
    const [big, local] = await Promise.all([
      site.create("big", "a", { beparams: { memory: 2048 } }),
      site.create("local", "a", { disk_template: "file" }),
    ]);
    const cases = [
      [big, { target_node: "a" }, "Cannot migrate instance big to its primary (a)"],
      [big, { target_node: "b" }, "node b for migrating instance big: needed 2048 MiB, available 1024 MiB"],
      [big, { target_node: "z" }, "Node 'z' not known"],
      [big, { target_node: "c", iallocator: "hail" }, "Do not specify both, iallocator and node"],
      [big, { live: true, mode: "live" }, "Only one of the 'live' and 'mode' parameters are accepted"],
      [local, { target_node: "c" }, "Instance's disk layout 'file' does not allow migrations"],
    ];
    for (const [instance, body, message] of cases)
      expect(await refusal(...migrating(instance, body))).toContain(message);
    expect(await site.whereIs(big)).toEqual(runningOn("a"));
  });

  test("becomes a failover only where that is allowed", async () => {
    const down = await site.create("down", "a", { start: false });
    expect(await refusal(...migrating(down, { target_node: "b" }))).toMatch(
      /^Can't migrate, please use failover/,
    );
    await cluster.run(...migrating(down, { target_node: "b", allow_failover: true }));
    expect(await site.whereIs(down)).toEqual({ ...runningOn("b"), status: "ADMIN_down", copies: {} });

    const shy = await site.create("shy", "a", { beparams: { always_failover: true } });
    const { oplog } = await cluster.job(...migrating(shy, { target_node: "b" }));
    expect(JSON.stringify(oplog)).toContain("Failover instance shy");
    expect(await site.whereIs(shy)).toEqual(runningOn("b"));
  });

  test("whose source goes offline leaves the guest paused there, until a cleanup", async () => {
    const web = await site.create("web", "b");
    const check = site.wiretap.onOutcome;
    site.wiretap.onOutcome = async ({ name }) => name === "migration.send" && hosts.b.cutOff();
    const ending = cluster.failure(...migrating(web, { target_node: "a" }));
    await until(async () => !(await rackwire.ok("GET", "/rackwire/v1/bridges/b")).connected);
    site.wiretap.onOutcome = check;
    await hosts.b.modify({ offline: true });
    expect((await ending).message).toContain("Node b is offline");
    await hosts.b.comeBack();
    await hosts.b.modify({ offline: false });
    expect(await site.copiesOf(web.uuid)).toEqual({ b: "paused" });
    await cluster.run(...migrating(web, { cleanup: true }));
    expect(await site.whereIs(web)).toEqual(runningOn("b"));
  });
});

describe("a failover", () => {
  test("stops the guest, and starts it on the target", async () => {
    const web = await site.create("web", "a");
    await cluster.run(...failingOver(web, { target_node: "b" }));
    expect(await site.whereIs(web)).toEqual(runningOn("b"));
  });

  test("leaves the guest running if the target does not see its disk", async () => {
    const web = await site.create("web", "a");
    rmSync(join(site.storage, "shared/web"), { recursive: true });
    expect(await refusal(...failingOver(web, { target_node: "b" }))).toMatch(/^Node b does not see disk 0/);
    expect(await site.whereIs(web)).toEqual(runningOn("a"));
  });

  test("from a host that does not answer needs the operator's word, and the host comes back without the guest", async () => {
    const [web, other] = await Promise.all([site.create("web", "b"), site.create("other", "b")]);
    const attempts = [
      failingOver(web, { target_node: "a" }),
      migrating(web, { target_node: "a", allow_failover: true }),
    ];
    await hosts.b.cutOff();
    for (const flags of [{ drained: true }, { offline: true }]) {
      await hosts.b.modify(flags);
      for (const attempt of attempts)
        expect(await refusal(...attempt)).toMatch(/^Node b cannot confirm that instance web has stopped/);
    }
    expect(await site.copiesOf(web.uuid)).toEqual({ b: "running" });

    await hosts.b.endGuests();
    await cluster.run(...failingOver(web, { target_node: "a", ignore_consistency: true }));
    await hosts.b.comeBack();
    await hosts.b.modify({ offline: false });
    await rackwire.ok("POST", "/rackwire/v1/sweep");
    await comesToRest(other, "b");
    expect(await site.whereIs(web)).toEqual(runningOn("a"));
  });

  test("on a mistaken word has its old copy ended, and never takes that copy back", async () => {
    const [web, back] = await Promise.all([site.create("web", "b"), site.create("back", "b")]);
    await cluster.run("PUT", `${back.path}/modify`, { beparams: { memory: 256 } });
    await hosts.b.cutOff();
    for (const each of [web, back])
      await cluster.run(...failingOver(each, { target_node: "a", ignore_consistency: true }));
    expect(site.doubles.splice(0)).toEqual(["guests.start", "guests.start"]);

    // Until the host has reported, the watcher does not know that it is back.
    let report;
    const reporting = new Promise((resolve) => {
      report = resolve;
    });
    site.wiretap.beforeRequest = (path) => (path === HOST_REPORT_PATH ? reporting : undefined);
    await hosts.b.comeBack();
    await cluster.run(...failingOver(back, { target_node: "b" }));
    expect(await cluster.get(back.path)).toMatchObject({ pnode: "b", oper_ram: 256 });
    // The old copy still ran while its host was being checked.
    expect(site.doubles.splice(0)).toEqual(["guests.check"]);
    report();
    await comesToRest(web, "a");
  });
});

describe("another way to a new primary node", () => {
  const modifying = ({ path }, body) => ["PUT", `${path}/modify`, body];

  test("a modification needs the guest stopped, or its node offline and force, and the disks there", async () => {
    const [web, local] = await Promise.all([
      site.create("web", "b"),
      site.create("local", "b", { disk_template: "file", start: false }),
    ]);
    expect(await refusal(...modifying(local, { pnode: "a" }))).toMatch(/^Node a does not have disk 0/);
    const forced = modifying(web, { pnode: "a", force: true });
    expect(await refusal(...forced)).toBe("Instance is still running on b");
    await hosts.b.modify({ offline: true });
    await cluster.run(...forced);
    expect((await site.copiesOf(web.uuid)).b).toBeUndefined();
    await cluster.run("PUT", `${web.path}/startup`);
    expect(await site.whereIs(web)).toEqual(runningOn("a"));
    await hosts.b.modify({ offline: false });
  });

  test("new disks need a stop or a shutdown on record, and take the port along", async () => {
    const web = await site.create("web", "b", { disk_template: "file" });
    const recreating = ["POST", `${web.path}/recreate-disks`, { nodes: ["a"] }];
    await hosts.b.cutOff();
    expect(await refusal("DELETE", web.path, { ignore_failures: true })).toMatch(/^Can.t contact node b/);
    await hosts.b.modify({ offline: true });
    expect(await refusal(...recreating)).toMatch(/^Node b cannot confirm that instance web has stopped/);
    await hosts.b.endGuests();
    await cluster.run("PUT", `${web.path}/shutdown`, { ignore_offline_nodes: true });
    await cluster.run(...recreating);
    await cluster.run("PUT", `${web.path}/startup`);
    expect(await site.whereIs(web)).toEqual(runningOn("a"));
    await hosts.b.comeBack();
    await hosts.b.modify({ offline: false });
  });
});

test("a balloon takes only free memory, and never goes with a change of ports", async () => {
  const { path } = await site.create("web", "b", { beparams: { memory: 512 } });
  const modifying = (body) => ["PUT", `${path}/modify`, { force: true, ...body }];
  await cluster.run(...modifying({ runtime_mem: 128, custom_beparams: { memory: 128 } }));
  await site.create("other", "b", { beparams: { memory: 768 } });
  expect(await refusal(...modifying({ runtime_mem: 512 }))).toMatch(/needed 512 MiB, available 256 MiB$/);
  expect(await refusal(...modifying({ runtime_mem: 256, nics: [["remove", {}]] }))).toMatch(/separate jobs$/);
  await cluster.run(...modifying({ runtime_mem: 256 }));
});

describe("a node", () => {
  const childrenOf = async (...request) => {
    const { jobs } = await cluster.run(...request);
    const ended = await Promise.all(jobs.map(([, id]) => cluster.ended(id)));
    return ended.map(({ summary, status }) => `${summary} ${status}`).sort();
  };

  test("has its instances migrated, each by a job of its own", async () => {
    const [one] = await Promise.all([
      site.create("one", "a"),
      site.create("local", "a", { disk_template: "file" }),
      site.create("soon", "a", { forthcoming: true }),
    ]);
    expect(await childrenOf("POST", "/2/nodes/a/migrate", { target_node: "b" })).toEqual([
      "INSTANCE_FAILOVER(soon) success",
      "INSTANCE_MIGRATE(local) error",
      "INSTANCE_MIGRATE(one) success",
    ]);
    expect(await site.whereIs(one)).toEqual(runningOn("b"));
  });

  test("is evacuated to the nodes that have room, or not at all", async () => {
    const evacuating = ["POST", "/2/nodes/a/evacuate", { mode: "primary-only" }];
    expect(await cluster.run(...evacuating)).toEqual({ jobs: [] });
    const all = await Promise.all(
      ["one", "two"].map((name) =>
        site.create(name, "a", { beparams: { memory: 768 }, start: name === "one" }),
      ),
    );
    await hosts.c.modify({ drained: true });
    expect(await refusal(...evacuating)).toMatch(/^Unable to evacuate instances \w+ \(.*FailMem: 1\)$/);
    await hosts.c.modify({ drained: false });
    expect(await childrenOf(...evacuating)).toEqual([
      "INSTANCE_MIGRATE(one) success",
      "INSTANCE_MIGRATE(two) success",
    ]);
    expect(await Promise.all(all.map((each) => site.copiesOf(each.uuid)))).toEqual([{ c: "running" }, {}]);
    expect((await cluster.get("/2/nodes/a")).pinst_list).toEqual([]);
  });

  test("with no BMC and only fake guests loses them in a power cycle, and the master needs force", async () => {
    const web = await site.create("web", "b", { beparams: { memory: 256 } });
    await cluster.run("PUT", `${web.path}/modify`, { beparams: { memory: 512 } });
    await cluster.run("POST", "/2/nodes/b/powercycle");
    await rackwire.ok("POST", "/rackwire/v1/sweep");
    await until(async () => (await cluster.get(web.path)).oper_ram === 512);
    const master = (await cluster.get("/2/info")).master;
    expect(await refusal("POST", `/2/nodes/${master}/powercycle`)).toMatch(/force parameter was not set/);
  });
});

describe("a host with a BMC", () => {
  let rack, machine;
  const switches = () => machine.events.splice(0).filter((type) => type.startsWith("power-"));

  beforeAll(async () => {
    const onEvent = ({ type }) => (type === "power-off" ? hosts.c.powerOff() : undefined);
    rack = await startRack({ size: 1, plainHttp: true, onEvent });
    [machine] = rack.machines;
    await rackwire.enrol({ name: machine.name, driver: "redfish", driver_info: machine.driverInfo });
    await rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "power on" });
    await rackwire.settled(machine.name);
    switches();
  });
  afterAll(() => rack.stop());

  test("is fenced once it is offline, and stays off until it is power-cycled", async () => {
    const all = await Promise.all(["one", "two"].map((name) => site.create(name, "c")));
    const attempts = all.map((each) => failingOver(each, { target_node: "a" }));
    await hosts.c.cutOff();
    expect(await refusal(...attempts[0])).toContain("Set the node offline, so that it is fenced");
    await hosts.c.modify({ offline: true });

    const driverInfo = (value) =>
      rackwire.ok("PATCH", `/v1/nodes/${machine.name}`, [
        { op: "add", path: "/driver_info/redfish_password", value },
      ]);
    await driverInfo("wrong");
    expect(await refusal(...attempts[0])).toMatch(/^Cannot read the power of the bare metal node sim-1/);
    expect([switches(), await site.copiesOf(all[0].uuid)]).toEqual([[], { c: "running" }]);
    await driverInfo(machine.driverInfo.redfish_password);

    await Promise.all(attempts.map((attempt) => cluster.run(...attempt)));
    expect(switches()).toEqual(["power-off"]);
    for (const each of all) expect(await site.whereIs(each)).toEqual(runningOn("a"));
    expect((await rackwire.settled(machine.name)).power_state).toBe("power off");
    expect(await refusal("POST", "/2/nodes/c/modify", { offline: false })).toMatch(/needs to be turned on/);

    await cluster.run("POST", "/2/nodes/c/powercycle?force=1");
    expect(switches()).toEqual(["power-on"]);
    await hosts.c.comeBack();
    await hosts.c.modify({ offline: false });
  });

  test("is power-cycled, and its guests are started again", async () => {
    const web = await site.create("web", "c");
    await cluster.run("POST", "/2/nodes/c/powercycle?force=1");
    expect([switches(), await site.copiesOf(web.uuid)]).toEqual([["power-off", "power-on"], {}]);
    await hosts.c.comeBack();
    await comesToRest(web, "c");
  });
});

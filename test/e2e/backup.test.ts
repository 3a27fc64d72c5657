/** A busy site is backed up, lost, and restored into another instance, to which its bridge then turns. */
import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { OvnPath } from "../../src/bridges/protocol/ovn.ts";
import { RosterPath } from "../../src/bridges/protocol/roster.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { clusterOf } from "../support/cluster.ts";
import { OvnWitness } from "../support/ovn-witness.ts";
import { basic, Rackwire } from "../support/rackwire.ts";
import { useReceiver } from "../support/receiver.ts";
import { until, useSite } from "../support/site.ts";

const site = useSite({ size: 3, settings: { automated_clean: false, power_sync_interval_seconds: 1 } });
const receiver = useReceiver();
const source = site.rackwire;
const target = new Rackwire(["--no-bridge"]);
const folder = mkdtempSync(join(tmpdir(), "backup-"));
const file = join(folder, "site.backup");
const ovn = new OvnWitness(target);
const UNCHANGING = ["/v1/ports/detail", "/v3/users", "/2/nodes", "/rackwire/v1/settings"];
const PLAN = { inserts: 2, updates: 0, deletes: 1 };

const machines = {};
const before = {};
const sent = [];
let guest;
let job;
let filter;

const guestsFile = () => join(site.bridge.state, "hosts/host1/fake-guests.json");
const guests = () => JSON.parse(readFileSync(guestsFile(), "utf8"));
const asBridge = (rackwire, method, path, body = undefined, headers = {}) =>
  rackwire.request(method, path, body, {
    headers,
    auth: { Authorization: `Bearer ${site.bridge.config.token}` },
  });
const answerOf = async (rackwire, path) =>
  (await rackwire.request("GET", path)).text.replaceAll(rackwire.url, "");

async function logOf(rackwire) {
  const entries = [];
  for (let page = [{}]; page.length > 0; entries.push(...page))
    page = (
      await rackwire.ok("GET", `/rackwire/v1/changes?limit=1000&after=${entries.at(-1)?.sequence ?? 0}`)
    ).changes;
  return entries;
}

/** Leaves it with its boot script set, and its power still off. */
async function beginDeploying(machine) {
  const hold = site.hold(machine, "outcome:netboot.set");
  await site.begin(machine, "active", { configdrive: { user_data: `for ${machine.name}` } });
  await hold.reached();
}

beforeAll(async () => {
  copyFileSync(join(source.state, "secrets.json"), join(target.state, "secrets.json"));
  const started = target.start();
  await site.bridge.kill("SIGTERM");
  site.bridge.config.hardware_types = ["redfish", "fake-hardware"];
  site.bridge.config.hypervisor = {
    name: "host1",
    address: "192.0.2.50",
    hypervisors: ["fake"],
    built_in_oses: ["noop"],
  };
  await site.bridge.start();
  await source.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [receiver.url] });
  for (const name of ["deploying", "dropped", "drifted"]) machines[name] = await site.prepare();
  await until(async () => (await source.request("GET", "/2/nodes/host1")).status === 200);
  await clusterOf(source).create("web", { pnode: "host1" });
  await clusterOf(source).create("db", { pnode: "host1", start: false });
  const pause = { priority: 0, predicates: [["opcode", ["=", "instance_name", "db"]]], action: "PAUSE" };
  filter = await source.ok("POST", "/2/filters", pause);
  job = await source.ok("PUT", "/2/instances/db/startup");
  guest = (await source.ok("GET", "/2/instances/web")).uuid;
  await source.ok("POST", "/rackwire/v1/webhooks", {
    name: "cmdb",
    url: `${receiver.url}/cmdb`,
    types: ["router.*"],
  });
  await Promise.all([beginDeploying(machines.deploying), beginDeploying(machines.dropped), started]);
}, 300_000);

afterAll(async () => {
  await target.stop();
  rmSync(folder, { recursive: true });
});

test("a backup under writes to all three APIs fails none of them, and only its owner may read it", async () => {
  const writes = [
    (name) => source.enrol({ name }),
    async (name) => {
      const { network } = await source.ok("POST", "/v2.0/networks", { network: { name, project_id: "p" } });
      await source.ok("POST", "/v2.0/ports", { port: { name, project_id: "p", network_id: network.id } });
    },
    (name) => clusterOf(source).run("POST", "/2/groups", { group_name: name }),
  ];
  let isWriting = true;
  const writers = writes.map(async (write, kind) => {
    for (sent[kind] = 0; isWriting; sent[kind]++) await write(`load-${sent[kind]}`);
  });
  await Promise.race([until(() => sent.every((count) => count > 1)), ...writers]);
  const { code, output } = await source.command("backup", file);
  const atEnd = [...sent];
  await until(() => sent.every((count, kind) => count > atEnd[kind] + 1));
  isWriting = false;
  await Promise.all(writers);

  expect(output).toMatch(/Backed up \d+ rows and 2 blobs.*paused for at most \d+ ms.*need the key/s);
  expect([code, statSync(file).mode & 0o777, readdirSync(folder)]).toEqual([0, 0o600, ["site.backup"]]);
  for (const path of UNCHANGING) before[path] = await answerOf(source, path);
  before.tag = (await asBridge(source, "GET", UplinkPath.machines)).headers.get("ETag");
  await source.kill();
}, 300_000);

test("it restores as of one moment: the record has just what its change log tells of", async () => {
  const { code, output } = await target.command("restore", file);
  expect([code, output]).toEqual([0, expect.stringContaining("The integrity check passed")]);
  for (const path of UNCHANGING) expect(await answerOf(target, path)).toBe(before[path]);

  const log = await logOf(target);
  const logged = (type) =>
    log
      .filter((entry) => entry.type === type)
      .map((entry) => entry.resource_id)
      .sort();
  const idsOf = (rows) => rows.map((row) => row.uuid ?? row.id).sort();
  const { nodes } = await target.ok("GET", "/v1/nodes");
  const groups = (await target.ok("GET", "/2/groups?bulk=1")).filter(({ name }) => name !== "default");
  expect(idsOf(nodes)).toEqual(logged("baremetal.node.create.end"));
  expect(idsOf((await target.ok("GET", "/v2.0/networks")).networks)).toEqual(logged("network.create.end"));
  expect(idsOf((await target.ok("GET", "/v2.0/ports")).ports)).toEqual(logged("port.create.end"));
  expect(idsOf(groups)).toEqual(logged("cluster.group.create"));
  expect(groups.length).toBeGreaterThan(1);
  expect(groups.length).toBeLessThan(sent[2]);
  expect(await target.ok("GET", "/rackwire/v1/epoch")).toMatchObject({
    observing: true,
    cause: expect.stringContaining("a restore of the backup"),
  });
}, 300_000);

test("a second restore is refused", async () => {
  expect(await target.command("restore", file)).toMatchObject({
    code: 1,
    output: expect.stringContaining("restored here already"),
  });
});

test("with the bridge away, resume says what it cannot know, and without --yes only lists", async () => {
  const { code, output } = await target.command("resume");
  expect(output).toMatch(/Not known:\n {2}Bridge site-a is away.*\n {2}The power of .* could not be read/);
  expect([code, (await target.ok("GET", "/rackwire/v1/epoch")).observing]).toEqual([2, true]);
});

describe("once the bridge has turned to the restored instance", () => {
  const eventCounts = () => site.rack.machines.map(({ events }) => events.length);
  let untouched;

  beforeAll(async () => {
    await site.bridge.kill();
    await machines.drifted.setPower("on");
    writeFileSync(guestsFile(), "[]");
    site.bridge.config.url = target.url;
    await site.bridge.start();
    await site.bridge.process.waitFor(/Polled power states[\s\S]*Polled power states/);
    await until(async () => (await target.ok("GET", "/2/instances/web")).status === "ERROR_down");
    untouched = eventCounts();
    await target.ok("DELETE", `/2/filters/${filter}`);
    await target.ok("POST", "/rackwire/v1/sweep");
  }, 300_000);

  test("what would act is refused in each API's own words, and the catalogue is still written", async () => {
    const node = `/v1/nodes/${machines.drifted.name}`;
    for (const [method, path, body] of [
      ["PUT", `${node}/states/power`, { target: "power off" }],
      ["PUT", `${node}/states/provision`, { target: "active" }],
      ["PUT", `${node}/management/boot_device`, { boot_device: "pxe" }],
      ["PUT", `${node}/management/inject_nmi`, {}],
      ["PUT", "/v1/nodes/load-0/states/power", { target: "power on" }],
      ["PUT", "/2/instances/web/startup"],
      ["DELETE", "/2/instances/web"],
    ]) {
      const { status, error } = await target.request(method, path, body);
      expect([path, status, error]).toEqual([path, 409, expect.stringContaining("`rackwire resume`")]);
    }
    await target.ok("GET", `${node}/management/boot_device`);
    await target.ok("PATCH", node, [{ op: "add", path: "/extra/rack", value: "12" }]);
    await target.ok("POST", "/v2.0/routers", { router: { project_id: "p" } });
    await clusterOf(target).run("PUT", "/2/instances/web/tags?tag=kept");
  });

  test("no machine is listed for DHCP, and the bridge holds back the boot scripts that it has", async () => {
    const listed = await asBridge(target, "GET", UplinkPath.machines, undefined, {
      "If-None-Match": before.tag,
    });
    expect([listed.status, listed.body.macs]).toEqual([200, []]);
    expect((await fetch(`${site.bootUrl}/boot/${machines.deploying.mac}`)).status).toBe(503);
  });

  test("power sync is told to restore nothing, and faults no node", async () => {
    const { nodes } = (await asBridge(target, "POST", RosterPath.pages, {})).body;
    const { uuid: node, revision } = nodes.find(({ uuid }) => uuid === machines.drifted.uuid);
    for (const found of [{ power: "on" }, { cause: "No answer" }]) {
      const readings = [{ node, revision, found, misses: 99 }];
      expect((await asBridge(target, "POST", RosterPath.readings, { readings })).body).toEqual({
        restore: [],
        outdated: [],
      });
    }
    expect(await target.ok("GET", `/v1/nodes/${node}`)).toMatchObject({
      maintenance: false,
      power_state: "power off",
    });
  });

  test("OVN is not written, even where a sync would only insert", async () => {
    await ovn.connect("witness");
    expect(await ovn.claim()).toContain("`rackwire resume`");
    expect(await ovn.claim(null, PLAN)).toContain("`rackwire resume`");
    ovn.status.state = "halted";
    ovn.plan = {
      ...PLAN,
      differences: [{ action: "delete", table: "Logical_Switch", key: "late", unit: null }],
    };
  });

  test("resume --dry-run lists all that is waiting, and still nothing has been touched", async () => {
    const { code, stdout } = await target.command("resume", "--dry-run", "--json");
    const answer = JSON.parse(stdout);
    // The backup may have caught one of the load's jobs before its end.
    answer.plan.jobs = answer.plan.jobs.filter(({ summary }) => !summary.startsWith("GROUP_ADD(load-"));
    expect([code, answer]).toMatchObject([
      0,
      {
        resumed: false,
        plan: {
          work: [machines.deploying, machines.dropped].map(({ name }) => ({ name, kind: "deploy" })),
          power: [{ name: machines.drifted.name, found: "power on", recorded: "power off" }],
          guests: [{ name: "web", action: "start", host: "host1" }],
          jobs: [{ id: Number(job), status: "queued", summary: "INSTANCE_STARTUP(db)" }],
          dhcp: [{ bridge: "site-a", addresses: 3 }],
          ovn: PLAN,
          webhooks: [{ name: "cmdb" }],
          unknown: [],
        },
      },
    ]);
    expect([eventCounts(), machines.drifted.power, machines.deploying.power]).toEqual([
      untouched,
      "on",
      "off",
    ]);
    expect([guests(), receiver.at("/cmdb")]).toEqual([[], []]);
  });

  test("a resume is refused for another epoch, and for an OVN plan that has grown", async () => {
    const { id } = await target.ok("GET", "/rackwire/v1/epoch");
    const resume = (body) => target.request("POST", "/rackwire/v1/epoch/resume", body);
    expect((await resume({ id: "earlier" })).status).toBe(409);
    expect((await resume({ id, ovn: { database: "first", updates: 0, deletes: 0 } })).error).toContain(
      "1 deletes",
    );
    expect((await target.ok("GET", "/rackwire/v1/epoch")).observing).toBe(true);
  });

  test("resume --yes lists it again, and then it all happens", async () => {
    const { cursor } = (await ovn.post(OvnPath.wanted, { cursor: null })).body;
    const { code, output } = await target.command("resume", "--yes", "--abandon", machines.dropped.name);
    expect([code, output]).toEqual([
      0,
      expect.stringMatching(/would go on:.*abandoned.*Power would be switched:.*1 deletes.*Resumed/s),
    ]);

    expect(await target.settled(machines.deploying.uuid)).toMatchObject({
      provision_state: "active",
      last_error: null,
    });
    expect(Buffer.from(machines.deploying.disk.configDrive).includes(`for ${machines.deploying.name}`)).toBe(
      true,
    );
    await until(() => machines.drifted.power === "off" && guests().some(({ uuid }) => uuid === guest));
    expect((await clusterOf(target).ended(job)).status).toBe("success");
    await receiver.got("/cmdb", 1);
    expect((await asBridge(target, "GET", UplinkPath.machines)).body.macs).toHaveLength(3);
    expect(await ovn.claim(null, PLAN)).toBeNull();
    expect((await ovn.post(OvnPath.wanted, { cursor })).body.restart).toBe(true);
    ovn.close();

    expect(await target.ok("GET", `/v1/nodes/${machines.dropped.uuid}`)).toMatchObject({
      provision_state: "deploy failed",
      maintenance: true,
      reservation: null,
    });
    expect(machines.dropped.events).toHaveLength(untouched[1]);
  }, 300_000);
});

describe("a fresh `rackwire serve`, with its demo and its own key and password", () => {
  const fresh = new Rackwire([], { RACKWIRE_ADMIN_PASSWORD: "another" });
  const auth = basic("admin", "another");
  const command = (...args) => {
    const clouds = join(fresh.state, "clouds.yaml");
    writeFileSync(
      clouds,
      JSON.stringify({
        clouds: {
          rackwire: {
            auth_type: "http_basic",
            auth: { endpoint: fresh.url, username: "admin", password: "another" },
          },
        },
      }),
    );
    return fresh.launch(...args);
  };
  beforeAll(() => fresh.start(), 300_000);
  afterAll(() => fresh.stop());

  test("refuses a backup whose key it lacks, and names the key", async () => {
    const [{ id }] = (await target.ok("GET", "/rackwire/v1/keys")).keys;
    const { code, output } = await command("restore", file).ended;
    expect([code, output]).toEqual([1, expect.stringContaining(`need the key ${id}`)]);
  });

  test("takes it from a pipe when told to do without, and may keep its admin's password", async () => {
    for (const path of [
      "/v2.0/default-security-group-rules",
      "/v2.0/network_segment_ranges",
      "/v3/endpoints",
      "/2/info",
    ])
      await fresh.ok("GET", path, undefined, { auth });
    const restoring = command("restore", "-", "--allow-missing-keys", "--keep-admin-password");
    restoring.stdin.end(readFileSync(file));
    expect(await restoring.ended).toMatchObject({
      code: 0,
      output: expect.stringContaining("cannot be read"),
    });
    expect(await fresh.ok("GET", "/2/instances", undefined, { auth })).toMatchObject([
      { id: "db" },
      { id: "web" },
    ]);
  });
});

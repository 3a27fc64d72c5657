/** The same requests against a datacenter of the stated size and one a tenth of it, in turn. */
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { OvnPath } from "../../src/bridges/protocol/ovn.ts";
import { RosterPath } from "../../src/bridges/protocol/roster.ts";
import { Datacenter } from "../scale/datacenter.ts";
import { backgroundSteps, cursorsOf } from "../scale/requests.ts";
import { RELAY, relayedTo } from "../support/database.ts";
import { percentile, printTable, report, rounded } from "./figures.ts";

const FULL = { nodes: 100_000, networks: 5000, hosts: 500 };
const GUESTS_PER_HOST = 20;
const WARM_UP = 10;
const SAMPLES = Number(process.env.SAMPLES ?? 60);
const MOST_RATIO = 1.5;

const [tenth, full] = [new Datacenter(), new Datacenter()];

async function count(datacenter, table) {
  const [{ rows }] = await datacenter.rows(`select count(*) as rows from ${table}`);
  return rows;
}

beforeAll(async () => {
  for (const [datacenter, share] of [
    [tenth, 0.1],
    [full, 1],
  ]) {
    await datacenter.start({ guestsPerHost: GUESTS_PER_HOST });
    await datacenter.grow(
      Object.fromEntries(Object.entries(FULL).map(([name, size]) => [name, size * share])),
    );
    const some = (table) => datacenter.rows(`select uuid, name from ${table} order by random() limit 500`);
    const [nodes, ports, guests] = await Promise.all(
      ["nodes", "network_ports", "cluster_instances"].map(some),
    );
    const [{ uuid: ownNetwork }] = await datacenter.rows("select uuid from networks where name = 'model'");
    datacenter.some = { nodes, ports, guests, ownNetwork };
  }
});
afterAll(() => Promise.all([tenth.stop(), full.stop()]));

const pick = (rows, turn) => rows[turn % rows.length];
const admin = (path) => (datacenter, turn) => datacenter.callers.admin.ok("GET", path(datacenter.some, turn));
const member = (path) => (datacenter, turn) =>
  datacenter.callers.large.ok("GET", path(datacenter.some, turn));

const WORK = {
  "Show a node": admin(({ nodes }, turn) => `/v1/nodes/${pick(nodes, turn).uuid}`),
  "Enrol a node": ({ callers }, turn) =>
    callers.admin.ok("POST", "/v1/nodes", { name: `new-${turn}`, driver: "redfish" }),
  "List 100 nodes": admin(({ nodes }, turn) => `/v1/nodes/detail?limit=100&marker=${pick(nodes, turn).uuid}`),
  "List 100 nodes, as their owner": member(() => "/v1/nodes/detail?limit=100"),
  "Allocate a node": ({ callers }) =>
    callers.admin.ok("POST", "/v1/allocations", { resource_class: "general" }),
  "Show a port": admin(({ ports }, turn) => `/v2.0/ports/${pick(ports, turn).uuid}`),
  "Create a port": ({ callers, some }) =>
    callers.large.network.create("ports", { network_id: some.ownNetwork }),
  "Create a network": ({ callers }) => callers.large.network.create("networks"),
  "List 100 ports": admin(({ ports }, turn) => `/v2.0/ports?limit=100&marker=${pick(ports, turn).uuid}`),
  "List 100 ports, as their owner": member(() => "/v2.0/ports?limit=100"),
  "Show a guest": admin(({ guests }, turn) => `/2/instances/${pick(guests, turn).name}`),
  "Create and start a guest": (datacenter, turn) =>
    datacenter.cluster.create(`new-${turn}`, { pnode: "first", ...datacenter.guest() }),
  // A copied host has no bridge that could start it.
  "Place and reserve a guest": (datacenter, turn) =>
    datacenter.cluster.create(`placed-${turn}`, { ...datacenter.guest(), forthcoming: true }),
  "List a host's guests": ({ callers }, turn) =>
    callers.admin.ok("PUT", "/2/query/instance", {
      fields: ["name", "status", "pnode", "oper_ram", "nic.ips"],
      qfilter: ["=", "pnode", `copy${1 + (turn % 40)}`],
    }),
};

test("a request costs about the same", async () => {
  const [figures, details] = [[], []];
  for (const [name, work] of Object.entries(WORK)) {
    const times = new Map([
      [tenth, []],
      [full, []],
    ]);
    for (let turn = 0; turn < WARM_UP + SAMPLES; turn++) {
      for (const datacenter of turn % 2 ? [tenth, full] : [full, tenth]) {
        const began = performance.now();
        await work(datacenter, turn);
        if (turn >= WARM_UP) times.get(datacenter).push(performance.now() - began);
      }
    }
    const [before, after] = [...times.values()].map((samples) => percentile(samples, 50));
    const [few, many] = await Promise.all(
      [tenth, full].map((each) => each.watch(() => work(each, WARM_UP + SAMPLES))),
    );
    details.push([name, rounded(before), rounded(after), few.rowsRead, many.rowsRead, many.rowsWritten]);
    figures.push({ name, value: after / before, unit: "times", target: MOST_RATIO });
  }
  printTable(
    "Medians",
    ["Request", "A tenth, ms", "Full, ms", "A tenth, rows read", "Full, rows read", "Rows written"],
    details,
  );
  report("Full scale against a tenth of it", figures);
});

const LISTS = [
  ["/v2.0/ports", "network_ports", ({ ports }) => ports, "id"],
  ["/v2.0/ports?sort_key=name&sort_dir=desc", "network_ports", ({ ports }) => ports, "id"],
  ["/v2.0/networks", "networks", ({ networks }) => networks, "id"],
  ["/v2.0/security-groups", "network_security_groups", (body) => body.security_groups, "id"],
  ["/2/instances?bulk=1", "cluster_instances", (body) => body, "uuid"],
  [
    "/2/query/instance?fields=uuid,status,hvparams,beparams",
    "cluster_instances",
    ({ data }) => data.map(([[, uuid]]) => ({ uuid })),
    "uuid",
  ],
  ["/2/nodes?bulk=1", "cluster_nodes", (body) => body, "uuid"],
];

test("a list with no limit is whole, within a heap of 128 MB", async () => {
  const figures = [];
  async function measure(name, expected, read) {
    let [keys, seconds] = [[], 0];
    const { queries, rowsRead } = await full.watch(async () => {
      const began = performance.now();
      keys = await read();
      seconds = (performance.now() - began) / 1000;
    });
    expect([keys.length, new Set(keys).size], name).toEqual([expected, expected]);
    figures.push({
      name: `${name}: ${expected} items, ${queries} queries, ${rowsRead} rows read`,
      value: seconds,
      unit: "s",
    });
  }
  for (const [path, table, itemsOf, key] of LISTS) {
    await measure(path, await count(full, table), async () =>
      itemsOf(await full.callers.admin.ok("GET", path)).map((item) => item[key]),
    );
  }
  const { large, admin } = full.callers;
  await measure(
    "/v2.0/ports, as their owner",
    await count(full, `network_ports where project_id = '${large.project}'`),
    async () => (await large.network.get("ports")).map(({ id }) => id),
  );
  await measure("/2/jobs?bulk=1", 5000, async () =>
    (await admin.ok("GET", "/2/jobs?bulk=1")).map(({ id }) => id),
  );
  await measure("/v1/nodes/detail, page by page", await count(full, "nodes"), async () => {
    const uuids = [];
    for (let next = "/v1/nodes/detail"; next; ) {
      const page = await admin.ok("GET", next);
      uuids.push(...page.nodes.map(({ uuid }) => uuid));
      next = page.next;
    }
    return uuids;
  });
  report("Whole lists at full scale", figures);
});

test("what runs in the background, and what reads everything", async () => {
  const follow = (path, start) => async () => {
    for (let page = { cursor: start, more: true }; page.more; )
      page = await full.bridge.post(path, { cursor: page.cursor });
  };
  const steps = [
    ...backgroundSteps(full, await cursorsOf(full)),
    ["the whole roster", follow(RosterPath.pages, undefined)],
    ["all of OVN's rows", follow(OvnPath.wanted, null)],
    [
      "a change of the cluster's defaults",
      () => full.cluster.run("PUT", "/2/modify", { beparams: { vcpus: 2 } }),
    ],
  ];
  const rows = [];
  for (const [name, step] of steps) {
    await full.seen();
    const began = performance.now();
    await step();
    const ms = performance.now() - began;
    const { batches, rowsRead, rowsWritten } = await full.seen();
    rows.push([name, rounded(ms), batches, rowsRead, rowsWritten]);
  }
  printTable("Once each, at full scale", ["Work", "ms", "Round trips", "Rows read", "Rows written"], rows);
});

test("what the database holds", async ({ onTestFinished }) => {
  // Only miniflare's D1 tells a database's size, and it opens the same file.
  await full.rackwire.kill("SIGTERM");
  const runtime = new Miniflare({
    ...{ modules: true, script: RELAY, d1Databases: ["DB"], cf: false },
    defaultPersistRoot: join(full.rackwire.state, "data"),
  });
  onTestFinished(() => runtime.dispose());
  const run = (...texts) => relayedTo(runtime).batch(texts.map((text) => ({ text, values: [] })));
  const bytes = async () => (await run("select 1"))[0].meta.size_after;
  const figures = [{ name: "The database", value: (await bytes()) / 1e6, unit: "MB" }];
  // It has no table of sizes, so each part is weighed by deleting it.
  async function weigh(name, counted, tables) {
    const [{ rows }] = (await run(`select count(*) as rows from ${counted}`))[0].results;
    const before = await bytes();
    await run("pragma defer_foreign_keys = on", ...tables.map((table) => `delete from ${table}`));
    figures.push({ name: `${name}, of ${rows}`, value: (before - (await bytes())) / rows, unit: "bytes" });
  }
  await weigh("An entry of the change log", "change_log", ["change_log"]);
  await weigh("A job", "cluster_jobs", ["cluster_jobs"]);
  await weigh("A guest", "cluster_instances", ["cluster_claims", "cluster_sightings", "cluster_instances"]);
  await weigh("A node with its port", "nodes", ["allocations", "ports", "nodes"]);
  await weigh("A network port", "network_ports", [
    "router_ports",
    "network_port_security_groups",
    "ip_allocations",
    "network_ports",
  ]);
  await weigh("A network with a subnet, a router and a security group", "networks", [
    ...[
      "network_security_group_rules",
      "network_security_groups",
      "routers",
      "subnets",
      "network_segments",
      "networks",
    ],
  ]);
  report("Sizes at full scale, with indexes", figures);
});

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { buildWithWorker } from "../support/other-worker.ts";
import { ADMIN_PASSWORD } from "../support/rackwire.ts";
import { Site } from "../support/site.ts";
import { PLAN, PRICES, priceOf } from "./prices.ts";

const MINUTES = 30 * 24 * 60;
const IDLE_MS = 40_000;
/** In a minute: the roster every 2 s, and the machines for DHCP every 15 s. */
const IDLE_REQUESTS = 34;
/** Until the metrics' batch has been sent. */
const SETTLE_MS = 2500;
/** Assumed: a busy machine cannot measure it. */
const CPU_MS_PER_REQUEST = 10;
/** Assumed: simulated hardware is quick, so this stands for a real lifecycle of an hour. */
const REAL_LIFECYCLE = { objectSeconds: 2 * 3600, requests: 720, objectRequests: 1440, rowsWritten: 3600 };
const SITES = [
  { machines: 100, bridges: 1 },
  { machines: 10_000, bridges: 10 },
];

const combine = (...terms) =>
  Object.fromEntries(
    Object.keys(PRICES).map((name) => [
      name,
      terms.reduce((sum, [times, counts]) => sum + times * (counts[name] ?? 0), 0),
    ]),
  );

function printTable(title, rows) {
  const names = Object.keys(PRICES);
  const lines = Object.entries(rows).map(([label, counts]) => [
    label,
    ...names.map((name) => Number(Math.max(0, counts[name]).toPrecision(3))),
  ]);
  const table = [[title, ...names], ["---", ...names.map(() => "---")], ...lines];
  console.log(`\n${table.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

async function meteredSite({ onTestFinished }) {
  const worker = await buildWithWorker("test/bench/metered-worker.ts");
  const site = new Site();
  onTestFinished(() => site.stop().finally(worker.remove));
  site.rackwire.buildDirectory = worker.directory;
  return site.start({ settings: { power_sync_interval_seconds: 10 } });
}

async function signIn(rackwire) {
  const domain = { name: "Default" };
  const user = { name: "admin", domain, password: ADMIN_PASSWORD };
  const scope = { system: { all: true } };
  const body = { auth: { identity: { methods: ["password"], password: { user } }, scope } };
  const { headers } = await rackwire.request("POST", "/v3/auth/tokens", body, { auth: {} });
  return { auth: { "X-Auth-Token": headers.get("X-Subject-Token") } };
}

test("cost", async (context) => {
  const site = await meteredSite(context);
  const { rackwire } = site;
  const meter = () => rackwire.ok("GET", "/meter");
  const model = await rackwire.enrol({ name: "model", driver: "redfish" });
  await rackwire.ok("POST", "/v1/ports", { node_uuid: model.uuid, address: "02:00:00:01:00:00" });
  // At this version a new node is available at once, and so power sync polls it.
  const machine = await site.enrol(undefined, {}, { version: "1.10" });
  const token = await signIn(rackwire);
  const call = (method, path, body = undefined) => rackwire.ok(method, path, body, token);

  /** The counts of one round of `work`, less what was idle meanwhile. */
  async function measure(rounds, work, idleMinute = {}) {
    const [before, began] = [await meter(), Date.now()];
    for (let round = 0; round < rounds; round++) await work(round);
    await sleep(SETTLE_MS);
    const [after, minutes] = [await meter(), (Date.now() - began) / 60_000];
    for (const [sql, rows] of Object.entries(after.reads)) {
      const each = (rows - (before.reads[sql] ?? 0)) / rounds;
      if (each >= 2000) console.log(`${Math.round(each)} rows: ${sql}`);
    }
    return combine([1 / rounds, after.counts], [-1 / rounds, before.counts], [-minutes / rounds, idleMinute]);
  }

  async function provision(target, state) {
    await call("PUT", `/v1/nodes/${machine.name}/states/provision`, { target });
    let node;
    do {
      await sleep(2000);
      node = await call("GET", `/v1/nodes/${machine.name}`);
    } while (node.target_provision_state && !node.last_error);
    expect(node.provision_state, node.last_error).toBe(state);
  }

  const measured = [];
  let busy;
  for (const { machines, bridges } of SITES) {
    await rackwire.ok("GET", `/meter/fill?size=${machines}`);
    await sleep(SETTLE_MS);
    const began = Date.now();
    const waited = await measure(1, () => sleep(IDLE_MS));
    const idleMinute = combine([60_000 / (Date.now() - began), waited]);
    busy = (rounds, work) => measure(rounds, work, idleMinute);
    const each = {
      // A busy machine polls less often than an idle one.
      idle: combine([IDLE_REQUESTS / waited.requests, waited]),
      sweep: await busy(5, () => rackwire.ok("POST", "/rackwire/v1/sweep")),
      scrape: await busy(1, () => rackwire.ok("GET", "/metrics")),
      read: await busy(10, () => call("GET", "/v1/nodes/model")),
      list: await busy(1, async () => {
        for (let page = "/v1/nodes?limit=1000"; page; ) page = (await call("GET", page)).next;
      }),
      write: await busy(10, (round) =>
        call("PATCH", "/v1/nodes/model", [{ op: "add", path: "/extra/round", value: round }]),
      ),
    };
    printTable(`Each, among ${machines} nodes`, each);
    measured.push({ machines, bridges, each });
  }

  const lifecycle = await busy(1, async () => {
    await provision("active", "active");
    await provision("deleted", "available");
  });
  printTable("A deployment, its tear-down and its cleaning", { lifecycle });

  for (const { machines, bridges, each } of measured) {
    const month = combine(
      [MINUTES * bridges, each.idle],
      // OVN's poll, every 2 s, is taken to cost what the roster's does.
      [MINUTES, { requests: 30, rowsRead: 30 * 20 }],
      [MINUTES, each.sweep],
      [MINUTES, each.scrape],
      [MINUTES, each.list],
      [machines * 30 * 24, each.read],
      [machines * 30, each.write],
      [machines, lifecycle],
      [machines, REAL_LIFECYCLE],
    );
    month.cpuMs = month.requests * CPU_MS_PER_REQUEST;
    const dollars = Object.fromEntries(Object.keys(PRICES).map((name) => [name, priceOf(name, month[name])]));
    const total = Object.values(dollars).reduce((sum, part) => sum + part, PLAN);
    printTable(`A month of ${machines} machines: $${total.toFixed(2)}`, { month, dollars });
  }
});

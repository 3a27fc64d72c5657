/** How fast OVN follows a record of many ports. docs/performance.md has the method. Needs ovn-central. */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startCentral } from "../lab/ovn/central.ts";
import { end, run, tiedToUs, until } from "../lab/ovn/processes.ts";
import { missingPackages, PARTS } from "../lab/packages.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { networkAdmin } from "../support/network.ts";
import { childrenOf, cpuMs, percentile, report } from "./figures.ts";
import { filledRackwire, PORTS } from "./filled-networks.ts";

const CHANGES = 200;
const DRIFTS = 20;
/** How long a reconnected bridge is watched for a late write. */
const WATCH_MS = 3_000;
const PATIENCE_MS = 600_000;

/** When each switch port came, by a client of the database that is not Rackwire's. */
async function watchPorts({ remote }) {
  const [program, ...args] = tiedToUs([
    ...["ovsdb-client", "--format=csv", "--data=bare", "monitor", remote, "OVN_Northbound"],
    ...["Logical_Switch_Port", "name"],
  ]);
  const monitor = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  const inserted = new Map();
  createInterface(monitor.stdout).on("line", (line) => {
    const [uuid, action, name] = line.split(",");
    if (action === "insert") inserted.set(name, { uuid, at: performance.now() });
  });
  const insertedAfter = (since, name) =>
    until(`port ${name} is in OVN`, () => inserted.get(name)?.at > since && inserted.get(name).at);
  return { inserted, insertedAfter, stop: () => end(monitor) };
}

async function setUp() {
  const missing = missingPackages(PARTS.ovsdb.quick);
  if (missing.length > 0) throw new Error(`Install these Debian packages first: ${missing.join(" ")}`);
  const rackwire = await filledRackwire(["--no-demo", "--no-bridge"]);
  const central = await startCentral();
  const ovn = { northbound: central.northbound.remote, southbound: central.southbound.remote };
  const bridge = new BridgeProcess({ ovn });
  const ports = await watchPorts(central.northbound);
  onTestFinished(async () => {
    await Promise.all([bridge.stop(), ports.stop()]);
    await Promise.all([rackwire.stop(), central.stop()]);
  });
  await rackwire.start();
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "bench" });
  Object.assign(bridge.config, { url: rackwire.url, token });

  const status = () => rackwire.ok("GET", "/rackwire/v1/ovn");
  const isInStep = ({ state, pending_changes, pending_rows }) =>
    state === "writing" && pending_changes === 0 && pending_rows === 0;
  const inStep = () => until("OVN is in step", async () => isInStep(await status()), PATIENCE_MS);
  const cpu = () => ({
    "control plane": childrenOf(rackwire.process.pid).reduce((sum, pid) => sum + cpuMs(pid), 0),
    bridge: bridge.process ? cpuMs(bridge.process.pid) : 0,
    "northbound server": cpuMs(central.northbound.pid),
  });
  return { admin: await networkAdmin(rackwire), central, bridge, ports, status, inStep, cpu };
}

const cpuSince = (before, now, what, times = 1) =>
  Object.keys(now).map((name) => ({
    name: `${what}: CPU of the ${name}`,
    value: (now[name] - before[name]) / times,
    unit: "ms",
  }));

async function firstSync({ bridge, ports, inStep, cpu }) {
  const [before, start] = [cpu(), performance.now()];
  await bridge.start();
  await until("the ports are in OVN", () => ports.inserted.size >= PORTS, PATIENCE_MS);
  await inStep();
  const value = (performance.now() - start) / 1000;
  return [
    { name: `First sync of ${PORTS} ports`, value, unit: "s", target: 10 },
    ...cpuSince(before, cpu(), "First sync"),
  ];
}

async function changes({ admin, ports, cpu }) {
  const networks = await admin.get("networks?fields=id");
  const before = cpu();
  const [afterAnswer, afterRequest] = [[], []];
  for (let count = 0; count < CHANGES; count++) {
    const asked = performance.now();
    const { id } = await admin.create("ports", { network_id: networks[count % networks.length].id });
    const answered = performance.now();
    const committed = await ports.insertedAfter(asked, id);
    afterAnswer.push(Math.max(committed - answered, 0));
    afterRequest.push(committed - asked);
  }
  const name = "API answer to northbound commit";
  return [
    { name: `${name}, median`, value: percentile(afterAnswer, 50), unit: "ms", target: 100 },
    { name: `${name}, 99th percentile`, value: percentile(afterAnswer, 99), unit: "ms" },
    { name: "API request to northbound commit, median", value: percentile(afterRequest, 50), unit: "ms" },
    ...cpuSince(before, cpu(), "One new port", CHANGES),
  ];
}

async function drift({ admin, central, ports }) {
  const times = [];
  for (const { id, network_id } of await admin.get(`ports?device_owner=&limit=${DRIFTS}`)) {
    const deletion = {
      ...{ op: "mutate", table: "Logical_Switch", where: [["name", "==", `neutron-${network_id}`]] },
      mutations: [["ports", "delete", ["uuid", ports.inserted.get(id).uuid]]],
    };
    const start = performance.now();
    await run([
      "ovsdb-client",
      "transact",
      central.northbound.remote,
      JSON.stringify(["OVN_Northbound", deletion]),
    ]);
    times.push((await ports.insertedAfter(start, id)) - start);
  }
  expect(times).toHaveLength(DRIFTS);
  return [
    { name: "Repair of a deleted port, median", value: percentile(times, 50), unit: "ms" },
    { name: "Repair of a deleted port, slowest", value: percentile(times, 100), unit: "ms", target: 1000 },
  ];
}

/** The database's file has a record for each transaction that changed something. */
async function reconnects({ central, bridge, ports, status, inStep }) {
  const { northbound, northd } = central;
  await inStep();
  await Promise.all([northd.kill(), ports.stop()]);
  await sleep(WATCH_MS);
  const records = () => readFileSync(northbound.file, "latin1").match(/^OVSDB JSON /gm).length;
  const figures = [];
  for (const [name, part] of Object.entries({ bridge, "northbound server": northbound })) {
    const before = records();
    await part.kill();
    await until("the loss is noticed", async () => (await status()).state !== "writing");
    await part.start();
    await inStep();
    await sleep(WATCH_MS);
    figures.push({
      name: `Writes after a restart of the ${name}`,
      value: Math.abs(records() - before),
      unit: "transactions",
      target: 0,
    });
  }
  return figures;
}

test("OVN follows the record", async () => {
  const bench = await setUp();
  const figures = [];
  for (const measure of [firstSync, changes, drift, reconnects]) figures.push(...(await measure(bench)));
  report(`OVN with ${PORTS} ports`, figures);
});

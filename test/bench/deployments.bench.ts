/**
 * One bridge process deploys a whole simulated rack at once, over Redfish and the ramdisk agent's protocol. No agent
 * starts until every machine waits for its own, so all the deployments are under way together. The BMCs speak
 * plain HTTP; `power-sync.bench.ts` measures their TLS.
 */
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { writeSimulatedLoaders } from "../../agent-bridge/simulator/loaders.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { ADMIN, SYSTEM, signIn } from "../support/identity.ts";
import { Rackwire } from "../support/rackwire.ts";
import { childrenOf, cpuMs, report } from "./figures.ts";

const SIZE = Number(process.env.MACHINES ?? 1000);
const LOOPBACK = ["127.0.0.1/32"];
const LONGEST_MS = 30 * 60_000;

const peakMb = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;

async function startBridge(rackwire, rack, { onTestFinished }) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "site" });
  const { baseUrl, kernel, ramdisk } = rack.images;
  const allow = { bmc_networks: LOOPBACK, machine_networks: LOOPBACK, image_sources: [baseUrl] };
  const netboot = { listen: "127.0.0.1:0", kernel, ramdisk };
  const bridge = new BridgeProcess({ url: rackwire.url, token, allow, netboot });
  onTestFinished(() => bridge.stop());
  netboot.loader_directory = writeSimulatedLoaders(`${bridge.state}-loaders`);
  await bridge.start();
  rack.setBootUrl((await bridge.process.waitFor(/"netboot":"([^"]+)"/))[1]);
  return bridge;
}

test("deployments", async (context) => {
  const rackwire = new Rackwire(["--no-bridge"]);
  context.onTestFinished(() => rackwire.stop());
  await rackwire.start();
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { max_concurrent_deploy: SIZE });
  const booting = new Set();
  let releaseAgents;
  const allBooting = new Promise((resolve) => {
    releaseAgents = resolve;
  });
  const rack = await startRack({
    size: SIZE,
    plainHttp: true,
    async onEvent({ machine, type }) {
      if (type !== "boot-script") return;
      if (booting.add(machine).size === SIZE) releaseAgents();
      await allBooting;
    },
  });
  context.onTestFinished(() => rack.stop());
  const bridge = await startBridge(rackwire, rack, context);
  const auth = await signIn(rackwire, ADMIN, SYSTEM);

  let refusals = 0;
  /** As a client should, it waits when it is told to. */
  async function call(method, path, body = undefined, version = "latest") {
    for (;;) {
      const {
        status,
        headers,
        body: answer,
        error,
      } = await rackwire.request(method, path, body, { auth, version });
      if (status < 300) return answer;
      if (!headers.has("Retry-After")) throw new Error(`${method} ${path}: ${status} ${error}`);
      refusals++;
      await sleep(1000 * Number(headers.get("Retry-After")) * (1 + Math.random()));
    }
  }

  const instance_info = { image_source: rack.images.disk.url, image_checksum: rack.images.disk.sha256 };
  const queue = rack.machines.values();
  const enrol = async () => {
    for (const { name, mac, driverInfo: driver_info } of queue) {
      // At this version a new node is available at once.
      const { uuid } = await call(
        "POST",
        "/v1/nodes",
        { name, driver: "redfish", driver_info, instance_info },
        "1.10",
      );
      await call("POST", "/v1/ports", { node_uuid: uuid, address: mac });
    }
  };
  await Promise.all([enrol(), enrol(), enrol(), enrol()]);

  const workerd = childrenOf(rackwire.process.pid).find((pid) =>
    readFileSync(`/proc/${pid}/comm`, "utf8").startsWith("workerd"),
  );
  const watched = [
    ["The control plane", workerd],
    ["The bridge", bridge.process.pid],
  ].map(([name, pid]) => ({ name, pid, cpu: cpuMs(pid), files: 0 }));
  const sampling = setInterval(() => {
    for (const each of watched) each.files = Math.max(each.files, openFiles(each.pid));
  }, 1000);
  context.onTestFinished(() => clearInterval(sampling));

  refusals = 0;
  const began = performance.now();
  const deploy = ({ name }) =>
    call("PUT", `/v1/nodes/${name}/states/provision`, { target: "active", configdrive: { user_data: name } });
  await Promise.all(rack.machines.map(deploy));
  const accepted = performance.now();
  let [nodes, mostAtOnce] = [[], 0];
  for (let busy = SIZE; busy > 0 && performance.now() - began < LONGEST_MS; await sleep(2000)) {
    ({ nodes } = await call("GET", "/v1/nodes?fields=name,provision_state,last_error"));
    busy = nodes.filter(
      ({ provision_state: state }) => state === "deploying" || state === "wait call-back",
    ).length;
    mostAtOnce = Math.max(mostAtOnce, busy);
    if (nodes.some(({ last_error }) => last_error)) releaseAgents();
  }
  const seconds = (performance.now() - began) / 1000;
  for (const error of new Set(nodes.flatMap(({ last_error }) => last_error?.replace(/\d+/g, "N") ?? [])))
    console.log(error);

  const isRunning = ({ name, booted }) =>
    booted?.sha256 === rack.images.disk.sha256 && booted.configDrive.includes(name);
  const active = nodes.filter(({ provision_state }) => provision_state === "active").length;
  report(`${SIZE} deployments at once`, [
    { name: "Not active", value: SIZE - active, unit: "nodes", target: 0 },
    {
      name: "Not running their image",
      value: SIZE - rack.machines.filter(isRunning).length,
      unit: "machines",
      target: 0,
    },
    { name: "Not under way with all the others", value: SIZE - mostAtOnce, unit: "nodes", target: 0 },
    { name: "Until all were accepted", value: (accepted - began) / 1000, unit: "s" },
    { name: "Told to retry", value: refusals, unit: "requests" },
    { name: "Until all had ended", value: seconds, unit: "s" },
    ...watched.flatMap(({ name, pid, cpu, files }) => [
      { name: `${name}: CPU time`, value: (cpuMs(pid) - cpu) / 1000, unit: "s" },
      { name: `${name}: peak memory`, value: peakMb(pid), unit: "MB" },
      { name: `${name}: most open files`, value: files, unit: "files" },
    ]),
  ]);
});

/** The watcher, with a real bridge whose `fake` guests change while it is away. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { BridgeProcess } from "../../../support/bridge-process.ts";
import { clusterOf } from "../../../support/cluster.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const cluster = clusterOf(rackwire);
const PATIENT = { timeout: 30_000, interval: 50 };
const UNKNOWN = crypto.randomUUID();
const uuids = {};
let bridge;

const file = () => join(bridge.state, "hosts/watched/fake-guests.json");
const guests = () => JSON.parse(readFileSync(file(), "utf8"));
const has = (uuid) => guests().some((guest) => guest.uuid === uuid);
const sweep = () => rackwire.ok("POST", "/rackwire/v1/sweep");
const statusOf = async (name) => (await cluster.get(`/2/instances/${name}`)).status;
const becomes = (name, status) => vi.waitUntil(async () => (await statusOf(name)) === status, PATIENT);
const running = (uuid) => ({ uuid, state: "running", memory: 128, vcpus: 1 });
const without = (...names) => guests().filter(({ uuid }) => !names.some((name) => uuids[name] === uuid));

async function returnWith(list) {
  await bridge.kill();
  writeFileSync(file(), JSON.stringify(list));
  await bridge.start();
}

/** The texts of the watcher's reasons, in the order of its jobs. */
async function deeds() {
  const jobs = await cluster.get("/2/jobs?bulk=1");
  const reasons = jobs.map(({ ops }) => ops[0].reason[0]);
  return reasons.filter(([source]) => source === "gnt:watcher").map(([, text]) => text);
}

beforeAll(async () => {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "watched" });
  const hypervisor = {
    name: "watched",
    address: "192.0.2.50",
    hypervisors: ["fake"],
    built_in_oses: ["noop"],
  };
  bridge = await new BridgeProcess({ url: rackwire.url, token, hardware_types: [], hypervisor }).start();
  await vi.waitFor(() => cluster.get("/2/nodes/watched"), PATIENT);
  await cluster.run("PUT", "/2/modify", { enabled_user_shutdown: true });
  for (const name of ["crashed", "left", "paused", "stopped", "elsewhere"]) {
    await cluster.create(name, { pnode: name === "elsewhere" ? "node1" : "watched" });
    uuids[name] = (await cluster.get(`/2/instances/${name}`)).uuid;
  }
});
afterAll(() => bridge.stop());

describe("the watcher", () => {
  it("leaves alone what was stopped on purpose, even if that is not remembered", async () => {
    await cluster.run("PUT", "/2/instances/stopped/shutdown");
    await cluster.run("PUT", "/2/instances/paused/shutdown?no_remember=1");
    await sweep();
    expect([await deeds(), await statusOf("paused")]).toEqual([[], "ERROR_down"]);
  });

  it("restarts a guest that has gone, and records one that its user shut down", async () => {
    await returnWith([...without("crashed", "left"), { ...running(uuids.left), state: "userdown" }]);
    await vi.waitUntil(() => has(uuids.crashed) && !has(uuids.left), PATIENT);
    await becomes("crashed", "running");
    await becomes("left", "USER_down");
    await Promise.all([sweep(), sweep()]);
    expect((await deeds()).sort()).toEqual(["Cleaning up instance left", "Restarting instance crashed"]);
  });

  it("waits before it restarts the same guest again", async () => {
    await returnWith(without("crashed"));
    await becomes("crashed", "ERROR_down");
    const [first] = (await cluster.get("/2/jobs?bulk=1")).filter(
      ({ summary }) => summary[0] === "INSTANCE_STARTUP(crashed)",
    );
    await sweep();
    // On a very slow machine, the first wait is over.
    const most = Date.now() / 1000 - first.received_ts[0] < 14 ? 2 : 3;
    expect((await deeds()).length).toBeLessThanOrEqual(most);
  });

  it("ends another node's guest even on an offline node, and spares one that it does not know", async () => {
    await cluster.run("POST", "/2/nodes/watched/modify", { offline: true, force: true });
    await returnWith([running(uuids.elsewhere), running(UNKNOWN)]);
    const isEvicted = async () =>
      (await rackwire.changes(uuids.elsewhere)).some(({ type }) => type.endsWith("evict"));
    await vi.waitUntil(isEvicted, PATIENT);
    expect([has(uuids.elsewhere), has(UNKNOWN), await statusOf("elsewhere")]).toEqual([
      false,
      true,
      "running",
    ]);
  });
});

describe("a fake guest", () => {
  it("has a console only while it runs, and no stream", async () => {
    const message = "Console not available for fake hypervisor";
    expect(await cluster.get("/2/instances/elsewhere/console")).toEqual({
      instance: "elsewhere",
      kind: "msg",
      message,
    });
    const statuses = [
      "/2/instances/stopped/console",
      "/2/instances/none/console",
      "/rackwire/v1/cluster/instances/elsewhere/console/serial",
    ];
    expect(
      await Promise.all(statuses.map(async (path) => (await rackwire.request("GET", path)).status)),
    ).toEqual([503, 404, 400]);
  });

  it("has its memory changed within its bounds, and keeps that through a soft reboot", async () => {
    const modify = (body) => ["PUT", "/2/instances/elsewhere/modify", body];
    expect(await cluster.failure(...modify({ runtime_mem: 64 }))).toMatchObject({ code: "wrong_input" });
    expect(await cluster.run(...modify({ runtime_mem: 64, force: true }))).toEqual([["runtime_memory", 64]]);
    const memoryAfter = async (type) => {
      await cluster.run("POST", `/2/instances/elsewhere/reboot?type=${type}`);
      return (await cluster.get("/2/instances/elsewhere")).oper_ram;
    };
    expect([await memoryAfter("soft"), await memoryAfter("hard")]).toEqual([64, 128]);
  });
});

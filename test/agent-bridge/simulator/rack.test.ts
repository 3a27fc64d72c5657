import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { isLoopbackUrl } from "../../../agent-bridge/simulator/loopback-client.ts";
import { startRack } from "../../../agent-bridge/simulator/rack.ts";
import { NODE, startBench, TOKEN, until } from "./bench.ts";

function newStateFile() {
  const directory = mkdtempSync(join(tmpdir(), "rack-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "rack.json");
}

test("machines differ in name, MAC and password, and alternate in boot mode", async () => {
  const { machines } = (await startBench({ size: 3 })).rack;
  expect(machines.map(({ name, bootMode }) => `${name} ${bootMode}`)).toEqual([
    "sim-1 uefi",
    "sim-2 bios",
    "sim-3 uefi",
  ]);
  expect(new Set(machines.flatMap(({ mac, driverInfo }) => [mac, driverInfo.redfish_password])).size).toBe(6);
});

test("every action of a deployment is an event, no-ops included", async () => {
  const seen = [];
  const bench = await startBench({ onEvent: ({ machine, type }) => void seen.push(`${machine} ${type}`) });
  await bench.reset("ForceOff");
  await bench.bootAgent();
  await bench.writeImage();
  await bench.bootFrom("Hdd", "Continuous");
  await bench.reset("ForceRestart");
  await until(() => bench.machine.running === "image");
  expect(seen).toEqual([
    "sim-1 power-off",
    "sim-1 boot-device:pxe",
    "sim-1 power-on",
    "sim-1 boot-script",
    "sim-1 lookup",
    "sim-1 first-heartbeat",
    "sim-1 command:write_image",
    "rack image-download",
    "sim-1 command-done:write_image",
    "sim-1 boot-device:disk",
    "sim-1 power-off",
    "sim-1 power-on",
    "sim-1 boot-disk",
  ]);
  expect(bench.machine.booted.sha256).toBe(bench.rack.images.disk.sha256);
});

test("the observer runs after the action and before its answer", async () => {
  const order = [];
  const bench = await startBench({
    async onEvent({ type }) {
      if (type !== "power-on") return;
      order.push(bench.machine.power);
      await sleep(50);
      order.push("observed");
    },
  });
  await bench.reset("On");
  expect(order).toEqual(["on", "observed"]);
});

test("a network boot waits for a bridge that is away", async () => {
  const { machine, site, bootFrom, reset } = await startBench();
  site.away = true;
  await bootFrom("Pxe");
  await reset("On");
  await until(() => site.requests.length >= 2);
  expect(machine.running).toBeUndefined();
  site.away = false;
  await until(() => machine.events.includes("first-heartbeat"));
  expect(site.requests).toEqual(expect.arrayContaining(["/k", "/r"]));
});

test.each([
  ["a one-time override is spent", "Once", ["boot-disk"]],
  ["a script with no kernel falls through", "Continuous", ["boot-script", "boot-disk"]],
])("the disk boots when %s", async (_, override, events) => {
  const { machine, site, bootFrom, reset, writeImage } = await startBench();
  await bootFrom("Pxe", override);
  await reset("On");
  await until(() => machine.events.includes("first-heartbeat"));
  await writeImage();
  site.netboot = false;
  await reset("ForceRestart");
  await until(() => machine.running === "image");
  expect(machine.events.slice(machine.events.lastIndexOf("power-on") + 1)).toEqual(events);
});

test("with the no-boot fault, the ramdisk is fetched and never calls back", async () => {
  const { machine, site, reset } = await startBench();
  machine.fault = "no-boot";
  await reset("On");
  await until(() => site.requests.includes("/r"));
  await sleep(100);
  expect(site.requests.at(-1)).toBe("/r");
  expect(machine.running).toBeUndefined();
});

test("a restarted rack has the same BMCs and disks, and an image goes on running", async () => {
  const before = await startBench({ stateFile: newStateFile() });
  await before.bootAgent();
  await before.writeImage({ configdrive: gzipSync("drive").toString("base64") });
  await before.reset("ForceRestart");
  await until(() => before.machine.running === "image");

  const after = await before.restart();
  expect(after.machine.driverInfo).toEqual(before.machine.driverInfo);
  expect(after.rack.images).toEqual(before.rack.images);
  expect(after.machine.booted.configDrive).toEqual(Buffer.from("drive"));
  expect(after.machine.events).toEqual([]);
});

test("a network boot goes on after a restart, though its one-time override is spent", async () => {
  const before = await startBench({ stateFile: newStateFile() });
  await before.bootAgent();
  await before.writeImage();
  before.site.away = true;
  await before.bootFrom("Pxe");
  await before.reset("ForceRestart");

  const after = await before.restart();
  await until(() => after.machine.events.includes("first-heartbeat"));
  expect(after.machine.events).toEqual(["boot-script", "lookup", "first-heartbeat"]);
});

test("after a restart the agent has its address, token and commands, and finishes the one under way", async () => {
  const onEvent = ({ type }) => (type === "command:erase_devices" ? new Promise(() => {}) : undefined);
  const before = await startBench({ stateFile: newStateFile(), onEvent });
  await before.bootAgent();
  const written = await before.writeImage();
  const erase = { node: NODE, ports: [], step: { interface: "deploy", step: "erase_devices" } };
  before.command("clean.execute_clean_step", erase).catch(() => undefined);
  await until(() => before.machine.events.includes("command:erase_devices"));

  const after = await before.restart();
  await until(() => after.site.heartbeats.length > 0 && after.machine.events.length > 0);
  expect(after.site.heartbeats[0]).toEqual(before.site.heartbeats[0]);
  expect(after.machine.events).toEqual(["command-done:erase_devices"]);
  expect(after.machine.disk).toEqual({ state: "erased" });
  expect((await after.agent(`/v1/commands/?agent_token=${TOKEN}`)).body.commands).toMatchObject([
    written,
    { command_name: "execute_clean_step", command_status: "SUCCEEDED" },
  ]);
});

test("a saved port that is taken is replaced", async () => {
  const stateFile = newStateFile();
  const first = await startBench({ stateFile });
  const second = await startBench({ stateFile });
  expect(second.machine.driverInfo.redfish_address).not.toBe(first.machine.driverInfo.redfish_address);
  expect((await second.reset("ForceOff")).status).toBe(204);
});

test("a damaged state file is named", async () => {
  const stateFile = newStateFile();
  writeFileSync(stateFile, "{");
  await expect(startRack({ size: 1, stateFile })).rejects.toThrow(`${stateFile} is damaged`);
});

test.each([
  ["http://127.0.0.1:6386/", true],
  ["http://[::1]/", true],
  ["http://192.0.2.1/", false],
  ["http://127.0.0.1.example/", false],
  ["nonsense", false],
])("whether a machine can reach %s is %s", (url, reachable) => {
  expect(isLoopbackUrl(url)).toBe(reachable);
});

/** Debian's sushy drives the simulated BMC, so that it and the bridge do not merely agree with each other. */
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ISO, MAC, startSimulatedBmc } from "../../agent-bridge/bmc/simulated.ts";

const SCRIPT = fileURLToPath(new URL("drive-with-sushy.py", import.meta.url));
const BOOTED = ["On", "Pxe", "Legacy", "OK"];
const INSERTED = [true, true, ISO];

test.each([
  ["boot", [], BOOTED, { machine: { booted: ["pxe"], boot: { mode: "bios" } }, state: { nmis: 1 } }],
  [
    "boot",
    ["sessions-die", "unusual-login-url", "reused-connection-cut"],
    BOOTED,
    { machine: { booted: ["pxe"] } },
  ],
  ["boot", ["boot-in-settings"], BOOTED, { machine: { booted: ["pxe"] } }],
  ["secure_boot", [], [true, "SetupMode"], { machine: { boot: { secureBoot: true } } }],
  ["media", [], INSERTED, { machine: { boot: { cdImage: ISO } } }],
  ["media", ["media-by-patch"], INSERTED, { machine: { boot: { cdImage: ISO } } }],
  [
    "media",
    ["empty-body-required", "insert-flags-refused"],
    INSERTED,
    { machine: { boot: { cdImage: ISO } } },
  ],
  ["bios", ["apply-time-required", "empty-body-required"], [5, 9, 9, 5, 60], { machine: { power: "on" } }],
  ["raid", [], ["RAID1", 2 ** 30, 0], { state: { tasks: { 1: { state: "Completed" } } } }],
  ["firmware", [], ["Completed", "2.0", "2.0"], { state: { firmware: { bmc: "2.0" } } }],
  [
    "indicators",
    [],
    ["Blinking", "Blinking", "Off"],
    { state: { lights: { "/redfish/v1/Chassis/1": "Blinking" } } },
  ],
  ["subscriptions", [], [ISO], { state: { subscriptions: { 2: { Context: "rack" } } } }],
  ["inventory", [], [8, 16, MAC.toUpperCase(), 6], { machine: { power: "off" } }],
])("sushy drives %s, with the quirks %j", async (feature, quirks, seen, effects) => {
  const site = await startSimulatedBmc(quirks);
  const image = feature === "firmware" ? site.firmware("bmc", "2.0").url : ISO;
  const { stdout } = await promisify(execFile)("/usr/bin/python3", [SCRIPT, site.url, feature, image], {
    env: {},
  });
  expect(JSON.parse(stdout)).toEqual(seen);
  expect(site).toMatchObject(effects);
});

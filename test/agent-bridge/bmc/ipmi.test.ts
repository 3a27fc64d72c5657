import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { logBmcRequest } from "../../../agent-bridge/bmc/requests.ts";
import { traced } from "../../../agent-bridge/trace.ts";
import { allowing, recordedLog, scratchDirectory } from "../core-fixtures.ts";
import { control, ipmiBmc } from "./control.ts";

const NO_SESSION = "Error: Unable to establish IPMI v2 / RMCP+ session";
const fail = (...lines) => `printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")} >&2; exit 1`;

/** A stand-in for ipmitool, whose `cases` of a shell `case "$*"` come before its usual answers. */
async function setUp({ cases = "", fields = {}, silent = false, ...options } = {}) {
  const socket = createSocket("udp4").on(
    "message",
    (data, from) => silent || socket.send(data, from.port, from.address),
  );
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  const directory = scratchDirectory();
  const ipmitool = `${directory}/ipmitool`;
  const script = `#!/bin/sh
cd '${directory}'; echo "$*" >>calls; printf %s "$IPMI_PASSWORD" >password; printf %s "$IPMI_KGKEY" >key
[ -z "$IPMI_SCRIPT" ] || cat /dev/stdin >>scripts
case "$*" in
  ${cases}
  *"power status") echo "Chassis Power is $(cat power 2>/dev/null || echo off)";;
  *"power on") echo on >power;;
  *"power off" | *"power soft") echo off >power;;
  *"mc info") echo "Manufacturer Name         : Acme";;
esac`;
  writeFileSync(ipmitool, script, { mode: 0o755 });
  writeFileSync(`${directory}/calls`, "");
  const read = (name) => readFileSync(`${directory}/${name}`);
  const calls = () => String(read("calls")).split("\n").slice(0, -1);
  const commands = () => calls().map((call) => call.split(" -E ")[1]);
  return {
    ...control(ipmiBmc(socket.address().port, fields), { ipmitool, ...options }),
    read,
    calls,
    commands,
  };
}

test("passes secrets by environment, and the resolved address and settings as arguments", async () => {
  const password = `a "b" $(c) 'é`;
  const bridging = { transitChannel: "0", transitAddress: "0x82", targetChannel: "7", targetAddress: "0x72" };
  const { send, read, calls } = await setUp({
    fields: { address: "bmc.test", password, hexKgKey: "ff255c800a00", cipherSuite: 8, bridging },
    allow: allowing({ bmc_networks: ["127.0.0.1"] }, async () => ["127.0.0.1"]),
  });
  expect(await send("system.get")).toEqual({
    power: "off",
    bootMode: null,
    vendor: "Acme",
    secureBoot: null,
  });
  expect(calls()[0].replace(/-p \d+/, "-p PORT")).toBe(
    "-I lanplus -H 127.0.0.1 -p PORT -L ADMINISTRATOR -U admin -C 8 -B 0 -T 0x82 -b 7 -t 0x72 -R 2 -N 2 -v -E -K chassis power status",
  );
  expect(String(read("password"))).toBe(password);
  expect(read("key").toString("hex")).toBe("ff255c800a");
});

test("changes the power only when it differs", async () => {
  const { power, commands } = await setUp();
  for (const target of ["off", "on", "on", "soft-reboot"]) await power(target);
  expect(commands().filter((command) => !command.endsWith("status"))).toEqual([
    "chassis power on",
    "chassis power soft",
    "chassis power on",
  ]);
});

test.each([
  [{ device: "pxe", persistent: false }, "0x80 0x04"],
  [{ device: "disk", persistent: true, bootMode: "bios" }, "0xc0 0x08"],
  [{ device: "pxe", persistent: true, bootMode: "uefi" }, "0xe0 0x04"],
])("sets %j as the bytes %s", async (override, bytes) => {
  const { send, commands } = await setUp();
  await send("boot-device.set", override);
  expect(commands()).toEqual(["raw 0x00 0x08 0x03 0x08", `raw 0x00 0x08 0x05 ${bytes} 0x00 0x00 0x00`]);
});

test("uses Supermicro's UEFI disk selector, and leaves the timer alone if told to", async () => {
  const cases = `*"mc info") echo "Manufacturer ID   : 10876";; *bootparam*) echo "Boot parameter data: e024000000";;`;
  const { send, commands } = await setUp({ cases, fields: { disableBootTimeout: false } });
  await send("boot-device.set", { device: "disk", persistent: true, bootMode: "uefi" });
  expect(commands()).toEqual(["mc info", "raw 0x00 0x08 0x05 0xe0 0x24 0x00 0x00 0x00"]);
  expect(await send("boot-device.get")).toEqual({ device: "disk", persistent: true });
});

test("falls back to cipher suite 3, and remembers it", async () => {
  const { send, calls } = await setUp({
    cases: `*"-C 17"*) ${fail("Error in open session response message : invalid role", NO_SESSION)};;`,
  });
  await send("system.get");
  expect(calls().map((call) => /-C (\d+)/.exec(call)[1])).toEqual(["17", "3", "3"]);
});

test.each([
  ["a busy BMC", ["Unable to get Chassis Power Status: Node busy"], "failed", 4],
  ["a full session table", ["insufficient resources for session", NO_SESSION], "failed", 4],
  ["a lasting error", ["Get HPM.x Capabilities: Timeout", "Invalid command"], "failed", 1],
  ["a wrong password", ["> RAKP 2 HMAC is invalid", NO_SESSION], "denied", 1],
  ["a live BMC that gives no session", [NO_SESSION], "denied", 2],
  ["too low a privilege", ["Insufficient privilege level"], "denied", 1],
])("on %s (%j), ends %s after %i tries", async (_name, lines, kind, tries) => {
  const { power, calls } = await setUp({ cases: `*) ${fail(...lines)};;` });
  await expect(power("on")).rejects.toMatchObject({ kind, message: expect.stringContaining(lines.at(-1)) });
  expect(calls()).toHaveLength(tries);
});

test.each([
  ["a silent BMC", { silent: true }, "unreachable", /ipmi_address/],
  ["an unlisted BMC", { allow: allowing({}) }, "refused", /allow.bmc_networks/],
  ["a missing ipmitool", { ipmitool: "absent-ipmitool" }, "refused", /Install it/],
  [
    "a missing ipmitool, with a key",
    { ipmitool: "absent-ipmitool", fields: { hexKgKey: "ab" } },
    "refused",
    /Install it/,
  ],
  ["a long password", { fields: { password: "x".repeat(21) } }, "refused", /at most 20 bytes/],
  ["a key with a zero byte", { fields: { hexKgKey: "ab00cd" } }, "refused", /zero byte/],
  [
    "a bridging address in words",
    { fields: { bridging: { targetChannel: "7", targetAddress: "x" } } },
    "refused",
    /0x numbers/,
  ],
])("explains %s without running anything", async (_name, options, kind, expected) => {
  const { power, calls } = await setUp(options);
  await expect(power("on")).rejects.toMatchObject({ kind, message: expect.stringMatching(expected) });
  expect(calls()).toEqual([]);
});

test("sends NMI, a reset, raw bytes and a BMC reset", async () => {
  const { send, power, commands, read } = await setUp();
  await power("on");
  await power("reset");
  await send("nmi.inject");
  await send("ipmi.raw", { bytes: [6, 1, 255] });
  await send("ipmi.reset", { warm: false });
  expect(commands().filter((command) => !command.endsWith("status"))).toEqual([
    "chassis power on",
    "chassis power reset",
    "chassis power diag",
    "exec /dev/stdin",
    "bmc reset cold",
  ]);
  expect(String(read("scripts"))).toBe("raw 0x06 0x01 0xff\n");
});

test("raw bytes stay off the command line for as long as ipmitool reads them whole from a script", async () => {
  const { send, commands, read } = await setUp({ fields: { hexKgKey: "ff0a" } });
  for (const length of [63, 64]) await send("ipmi.raw", { bytes: Array(length).fill(7) });
  expect(commands()).toEqual(["-K exec /dev/stdin", `-K raw${" 0x07".repeat(64)}`]);
  expect(String(read("scripts"))).toBe(`raw${" 0x07".repeat(63)}\n`);
});

test.each([
  ["Node busy", 4],
  ["Timeout", 1],
])(
  "after %s, raw bytes have been sent %i times, and the error does not quote them",
  async (complaint, tries) => {
    const { send, calls } = await setUp({ cases: `*) ${fail(complaint)};;` });
    await expect(send("ipmi.raw", { bytes: [6, 0x47, 0x70, 0x77] })).rejects.toThrow(
      'failed "raw 0x06 0x47" ',
    );
    expect(calls()).toHaveLength(tries);
  },
);

test("a BMC that restarts before it answers has been reset", async () => {
  const cases = `*"bmc reset"*) ${fail("No response to reset command")};;`;
  expect(await (await setUp({ cases })).send("ipmi.reset", { warm: true })).toEqual({});
});

test.each([
  "Node busy",
  "Timeout",
  "Out of space",
  "insufficient resources for session",
  "BMC initialization in progress",
])("tries again after %s", async (complaint) => {
  const cases = `*"power on") [ -e tried ] || { touch tried; ${fail(complaint)}; }; echo on >power;;`;
  expect(await (await setUp({ cases })).power("on")).toEqual({ power: "on" });
});

test("once a BMC has struggled, leaves it the longer gap between commands", async () => {
  const cases = `*"power status") ${fail("Node busy")};;`;
  const { send, calls } = await setUp({ cases, ipmiGaps: { usualMs: 0, strainedMs: 3_600_000 } });
  await send("boot-device.set", { device: "pxe", persistent: false });
  const abandon = new AbortController();
  const waiting = send("system.get", {}, { signal: abandon.signal }).catch(() => "abandoned");
  await expect.poll(calls).toHaveLength(3);
  await sleep(100);
  abandon.abort();
  expect([await waiting, calls().length]).toEqual(["abandoned", 3]);
});

test("a power-off that the BMC calls an error, as the machine is off by then, succeeds", async () => {
  const cases = `*"power off") echo off >power; ${fail("Command not supported in present state")};;`;
  const { power } = await setUp({ cases });
  await power("on");
  expect(await power("off")).toEqual({ power: "off" });
});

test("clears the boot flags of a Lenovo whose image has just made its UEFI entry", async () => {
  const { send, commands } = await setUp({ cases: `*"mc info") echo "Manufacturer ID   : 19046";;` });
  await send("boot-device.set", { device: "disk", persistent: true, bootMode: "uefi", installed: true });
  expect(commands()).toEqual(["mc info", "raw 0x00 0x08 0x05 0x00 0x00 0x00 0x00 0x00"]);
});

test.each([
  ["a stale session", ""],
  ["no session", `*deactivate) ${fail("Info: SOL payload already de-activated")};;`],
])("with %s, deactivates serial-over-LAN before it gives the way to activate it", async (_name, cases) => {
  const { serialConsole, commands } = await setUp({ cases });
  expect((await serialConsole()).args.slice(-2)).toEqual(["sol", "activate"]);
  expect(commands()[0]).toBe("sol deactivate");
});

test("logs each run under the command's request id, without the password or a raw command's data", async () => {
  const log = recordedLog();
  const onRequest = (request) => logBmcRequest(log, request);
  const { send } = await setUp({ onRequest, cases: `*"mc info") ${fail("No such command")};;` });
  await traced({ id: "c1", requestId: "req-1" }, async () => {
    await send("system.get");
    await send("ipmi.raw", { bytes: [6, 0x47, 0xab, 0xcd] });
  });
  const common = { message: "BMC request", protocol: "ipmi", request_id: "req-1" };
  expect(JSON.parse(`[${log.text().replaceAll("\n", ",")}]`)).toMatchObject([
    { ...common, operation: "chassis power status", outcome: "success" },
    { ...common, operation: "mc info", outcome: "error" },
    { ...common, operation: "raw 0x06 0x47", outcome: "success" },
  ]);
  expect(log.text()).not.toMatch(/s3cret|0xab/);
});

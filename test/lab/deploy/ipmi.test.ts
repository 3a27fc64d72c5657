/** The IPMI driver against the real ipmitool and OpenIPMI's ipmi_sim (Debian: ipmitool, openipmi). */
import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { invocation } from "../../../agent-bridge/bmc/ipmi/invocation.ts";
import { answersIpmi } from "../../../agent-bridge/bmc/ipmi/probe.ts";
import { control, ipmiBmc } from "../../agent-bridge/bmc/control.ts";
import { eventually, scratchDirectory } from "../../agent-bridge/core-fixtures.ts";

const CHASSIS = `#!/bin/sh
cd "$(dirname "$0")"
case $1:$2 in
  get:*) echo "$2:$(cat "$2")";;
  set:shutdown) echo 0 >power;;
  set:*) echo "$3" >"$2";;
esac`;

const CONTROLLER = `mc_setbmc 0x20
mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02 persist_sdr
sel_enable 0x20 1000 0x0a
mc_enable 0x20
`;

async function freePort() {
  const socket = createSocket("udp4");
  await once(socket.bind(0, "127.0.0.1"), "listening");
  const { port } = socket.address();
  await once(socket.close(), "close");
  return port;
}

async function startSimulator(lanSettings = "") {
  const directory = scratchDirectory();
  const port = await freePort();
  const lan = `name "node"
set_working_mc 0x20
startlan 1
addr 127.0.0.1 ${port}
priv_limit admin
allowed_auths_admin md5
guid a123456789abcdefa123456789abcdef
${lanSettings}
endlan
chassis_control "${directory}/chassis"
user 2 true "admin" "s3cret" admin 10 md5
`;
  const files = { lan, controller: CONTROLLER, chassis: CHASSIS, power: "0", boot: "default" };
  for (const [name, text] of Object.entries(files))
    writeFileSync(`${directory}/${name}`, text, { mode: 0o755 });
  mkdirSync(`${directory}/state`);
  const child = spawn("ipmi_sim", ["-c", "lan", "-f", "controller", "-s", "state", "-n"], {
    cwd: directory,
    stdio: "ignore",
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(stop);
  await expect
    .poll(() => answersIpmi("127.0.0.1", port, new AbortController().signal), eventually)
    .toBe(true);
  return { port, stop, chassis: (name) => readFileSync(`${directory}/${name}`, "utf8").trim() };
}

test.each(["2.0", "1.5"])("controls power and the boot device over IPMI %s", async (version) => {
  const { port, chassis } = await startSimulator();
  const { send, power } = control(ipmiBmc(port, { version }));
  expect(await send("system.get")).toMatchObject({ power: "off" });
  for (const [target, state] of Object.entries({ on: "1", reboot: "1", "soft-off": "0", off: "0" })) {
    await power(target);
    expect(chassis("power")).toBe(state);
  }
  for (const [device, seen] of Object.entries({ pxe: "pxe", disk: "default" })) {
    await send("boot-device.set", { device, persistent: true, bootMode: "uefi" });
    expect(chassis("boot")).toBe(seen);
    expect(await send("boot-device.get")).toMatchObject({ device });
  }
});

test.each([
  [{ password: "wrong" }, "denied", /ipmi_password/],
  [{ password: "wrong", version: "1.5" }, "denied", /ipmi_password/],
  [{ username: "nobody" }, "denied", /ipmi_username/],
  [{ privilege: "USER" }, "denied", /ipmi_priv_level/],
  [{ cipherSuite: 17 }, "failed", /ipmi_cipher_suite/],
])("with %j, ends %s", async (fields, kind, expected) => {
  const { port } = await startSimulator();
  await expect(control(ipmiBmc(port, fields)).power("on")).rejects.toMatchObject({
    kind,
    message: expect.stringMatching(expected),
  });
});

test("restarts without a power cut, sends raw bytes, and tells what the BMC refuses", async () => {
  const { port, chassis } = await startSimulator();
  const { send, power } = control(ipmiBmc(port));
  await power("on");
  await power("reset");
  expect([chassis("reset"), chassis("power")]).toEqual(["1", "1"]);
  // Chassis Control: power down.
  await send("ipmi.raw", { bytes: [0x00, 0x02, 0x00] });
  expect(chassis("power")).toBe("0");
  await expect(send("ipmi.raw", { bytes: [0x30, 0x99, 0x01] })).rejects.toThrow(
    /"raw 0x30 0x99" .*Invalid command/,
  );
  // ipmi_sim has no NMI and no warm reset.
  await expect(send("nmi.inject")).rejects.toThrow(/chassis power diag/);
  await expect(send("ipmi.reset", { warm: true })).rejects.toThrow(/bmc reset warm/);
  expect(await send("ipmi.reset", { warm: false })).toEqual({});
});

test("ipmitool reads the longest command that goes in a script whole", async () => {
  const bmc = ipmiBmc((await startSimulator()).port);
  const words = Array.from({ length: 63 }, (_, at) => `w${at}`);
  const target = { address: "127.0.0.1", cipherSuite: 3 };
  const { file, args, env } = invocation("ipmitool", bmc, target, ["echo", ...words], true);
  expect(args).not.toContain("w0");
  const output = execFileSync(file, args, { env: { PATH: process.env.PATH, ...env }, stdio: "pipe" });
  expect(String(output).trim().split(" ")).toEqual(words);
});

test("calls a dead BMC unreachable", async () => {
  const { port, stop } = await startSimulator();
  await stop();
  await expect(control(ipmiBmc(port)).power("on")).rejects.toMatchObject({ kind: "unreachable" });
});

test("gets a binary Kg key to ipmitool intact", async () => {
  const hexKgKey = "ff80255c0a27c3a1b2c3d4e5f6071809";
  const { port } = await startSimulator(`bmc_key ${hexKgKey}`);
  expect(await control(ipmiBmc(port, { hexKgKey })).power("on")).toEqual({ power: "on" });
  await expect(control(ipmiBmc(port)).power("on")).rejects.toMatchObject({ kind: "denied" });
});

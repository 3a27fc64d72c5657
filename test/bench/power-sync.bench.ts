/**
 * One bridge process polls simulated Redfish BMCs, each with its own HTTPS port and session, while a user edits
 * nodes and changes their power. The first round also signs in to every BMC and records every state.
 */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { startRedfishBmc } from "../../agent-bridge/simulator/redfish-bmc.ts";
import { ownSite } from "../support/site.ts";
import { cpuMs, percentile, report } from "./figures.ts";

const SIZE = Number(process.env.BMCS ?? 5000);
const ROUND = /"Polled power states","nodes":\d+,"seconds":([\d.]+)/g;

async function startMachine(name, tls) {
  const machine = { name, power: "off", reads: 0 };
  const chassis = {
    async getPower() {
      machine.reads++;
      return machine.power;
    },
    setPower: async (power) => void Object.assign(machine, { power }),
    getBoot: async () => ({ device: "none", override: "disabled", mode: "uefi" }),
    setBoot: async () => {},
  };
  return Object.assign(machine, {
    bmc: await startRedfishBmc({ name, chassis, username: "admin", password: name, tls }),
  });
}

const peakMb = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

test("power sync", async (context) => {
  const site = await ownSite(context, { settings: { power_sync_interval_seconds: 0 } });
  const { rackwire, bridge } = site;
  const tls = await createCertificate("Benchmark");
  const machines = [];
  context.onTestFinished(() => void machines.map(({ bmc }) => bmc.stop()));
  for (let index = 0; index < SIZE; index++) machines.push(await startMachine(`node-${index}`, tls));
  const queue = machines.values();
  const enrol = async () => {
    // At this version a new node is available at once, and so is polled.
    for (const { name, bmc } of queue)
      await rackwire.enrol({ name, driver: "redfish", driver_info: bmc.driverInfo }, { version: "1.10" });
  };
  await Promise.all([enrol(), enrol(), enrol(), enrol()]);
  await bridge.kill();
  await site.configure({ power_sync_interval_seconds: 60 });
  await bridge.start();

  const answers = [];
  const ask = async (method, path, body) => {
    const began = performance.now();
    const { status } = await rackwire.request(method, path, body);
    answers.push({ status, ms: performance.now() - began });
  };
  const rounds = [];
  let cpuBefore = 0;
  for (let turn = 0; rounds.length < 2; turn++) {
    const path = `/v1/nodes/${machines[(turn * 7) % SIZE].name}`;
    await ask("PATCH", path, [{ op: "add", path: "/extra/turn", value: turn }]);
    if (turn % 5 === 0) await ask("PUT", `${path}/states/power`, { target: "power on" });
    await sleep(100);
    const ended = [...bridge.process.output().matchAll(ROUND)][rounds.length];
    if (!ended) continue;
    const cpu = cpuMs(bridge.process.pid);
    rounds.push({
      seconds: Number(ended[1]),
      cpu: (cpu - cpuBefore) / 1000,
      read: machines.filter(({ reads }) => reads > 0).length,
    });
    cpuBefore = cpu;
    for (const machine of machines) machine.reads = 0;
  }

  const count = (isOne) => answers.filter(({ status }) => isOne(status)).length;
  report(`One bridge, ${SIZE} BMCs`, [
    ...rounds.flatMap(({ seconds, cpu, read }, index) => {
      const name = index === 0 ? "First round" : "Later round";
      return [
        { name, value: seconds, unit: "s", target: 60 },
        { name: `${name}: the bridge's CPU time`, value: cpu, unit: "s" },
        // A node whose power a user is changing is passed over, and may have been read just before the round.
        { name: `${name}: BMCs not read`, value: SIZE - read, unit: "BMCs", target: 5 },
      ];
    }),
    { name: "The bridge's peak memory", value: peakMb(bridge.process.pid), unit: "MB", target: 300 },
    { name: "User requests meanwhile", value: answers.length, unit: "requests" },
    { name: "Answered 409", value: count((status) => status === 409), unit: "requests", target: 0 },
    {
      name: "Failed otherwise",
      value: count((status) => status >= 300 && status !== 409),
      unit: "requests",
      target: 0,
    },
    {
      name: "Their latency, 99th percentile",
      value: percentile(
        answers.map(({ ms }) => ms),
        99,
      ),
      unit: "ms",
    },
  ]);
});

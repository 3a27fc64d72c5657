import { createHash } from "node:crypto";
import * as v from "valibot";
import { onTestFinished } from "vitest";
import { takeBootDevice } from "../../../agent-bridge/simulator/chassis.ts";
import { startRedfishBmc } from "../../../agent-bridge/simulator/redfish-bmc.ts";
import { commands } from "../../../src/bridges/protocol/commands.ts";
import { allowing, serve } from "../core-fixtures.ts";
import { control } from "./control.ts";

export const MAC = "02:00:00:00:00:0a";
export const ISO = "http://127.0.0.1/boot.iso";
export const GIB = 2 ** 30;

/** A simulated BMC over a chassis that only notes what each start booted. */
export async function startSimulatedBmc(quirks = []) {
  const machine = { power: "off", boot: { device: "none", override: "disabled", mode: "uefi" }, booted: [] };
  const chassis = {
    getPower: async () => machine.power,
    async setPower(power) {
      if (power === "on" && machine.power === "off") {
        const { device, after } = takeBootDevice(machine.boot);
        machine.booted.push(device);
        machine.boot = after;
      }
      machine.power = power;
    },
    getBoot: async () => machine.boot,
    setBoot: async (changes) => void Object.assign(machine.boot, changes),
  };
  const account = { username: "admin", password: "s3cret" };
  const { url, state, stop } = await startRedfishBmc({
    name: "TAG1",
    chassis,
    macs: [MAC],
    quirks,
    ...account,
  });
  onTestFinished(stop);
  const files = await serve(({ path }) => {
    const [, component, version] = /^\/(\w+)-([\d.]+)/.exec(path) ?? [];
    return component ? { json: { component, version } } : { status: 404, body: "" };
  });
  const firmware = (component, version) => ({
    url: `${files.url}/${component}-${version}`,
    checksum: createHash("sha256").update(JSON.stringify({ component, version })).digest("hex"),
  });
  const bmc = { protocol: "redfish", address: url, ...account, authType: "auto", verify: true };
  return { url, bmc, machine, state, files, firmware };
}

/** The bridge's handlers on it, held to the protocol's schemas. */
export async function simulated(quirks = [], options = {}) {
  const started = await startSimulatedBmc(quirks);
  const allow = allowing({ bmc_networks: ["127.0.0.1"], image_sources: ["127.0.0.1"] });
  const bridge = control(started.bmc, { allow, ...options });
  async function send(name, args = {}, run = {}) {
    const given = v.parse(commands[name].args, { bmc: started.bmc, timeoutSeconds: 20, ...args });
    return v.parse(commands[name].result, await bridge.send(name, given, run));
  }
  return { ...started, ...bridge, send };
}

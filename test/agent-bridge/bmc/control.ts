import { onTestFinished } from "vitest";
import { startBmcControl } from "../../../agent-bridge/bmc/handlers.ts";
import { allowing, NODE, scratchDirectory } from "../core-fixtures.ts";

export function newRun(fields = {}) {
  return { node: NODE, signal: new AbortController().signal, checkpoint: async () => {}, ...fields };
}

/** The BMC handlers, as `send(name, args)` to one BMC on loopback. */
export function control(bmc, { config = {}, ...options } = {}) {
  const { handlers, serialConsole, stop } = startBmcControl({
    config: { hardware_types: ["redfish", "ipmi"], state_dir: scratchDirectory(), ...config },
    allow: allowing({ bmc_networks: ["127.0.0.1"] }),
    retryDelaysMs: [1, 1, 1],
    ipmiGaps: { usualMs: 0, strainedMs: 0 },
    ...options,
  });
  onTestFinished(stop);
  const send = (name, args = {}, run = {}) => handlers[name]({ bmc, ...args }, newRun(run));
  return {
    send,
    stop,
    serialConsole: () => serialConsole(bmc, newRun()),
    power: (target, run = {}) => send("power.set", { target, timeoutSeconds: 20 }, run),
  };
}

export function ipmiBmc(port, fields = {}) {
  const account = { username: "admin", password: "s3cret", privilege: "ADMINISTRATOR" };
  return {
    protocol: "ipmi",
    address: "127.0.0.1",
    port,
    ...account,
    version: "2.0",
    disableBootTimeout: true,
    ...fields,
  };
}

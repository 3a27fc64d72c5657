/** For tests that play an inspected machine's agent. */
import { expect } from "vitest";
import { until } from "./site.ts";

export const NO_ANSWER = { status: 404, text: expect.stringContaining("Resource could not be found.") };

/** The machine has booted from the first of these addresses. */
export const report = (macs, pluginData = {}) => ({
  inventory: {
    interfaces: macs.map((mac_address, at) => ({ name: `eth${at}`, mac_address })),
    cpu: { architecture: "x86_64", count: 4 },
    memory: { physical_mb: 8192 },
    boot: { pxe_interface: macs[0] },
    bmc_address: null,
  },
  ...pluginData,
});

/** Through the bridge, unless `origin` says otherwise. */
export const post = (site, body, { origin = site.bootUrl, version = "1.1", query = "" } = {}) =>
  site.rackwire.request("POST", `${origin}/v1/continue_inspection${query}`, body, { auth: {}, version });

/** Returns once the machine waits for a report that its own ramdisk will not send. */
export async function silentInspection(site, fields = {}, machine = site.takeMachine()) {
  await site.prepare([], { inspect_interface: "agent", ...fields }, machine);
  machine.fault = "no-boot";
  await site.begin(machine, "inspect");
  await until(async () => (await site.node(machine)).provision_state === "inspect wait");
  return machine;
}

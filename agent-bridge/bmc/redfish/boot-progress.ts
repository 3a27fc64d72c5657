import type { RedfishMachine } from "./machine.ts";

const STARTING = /^(None|(?!OSBoot).*Started)$/;

/** Says so if a machine that is on may still be applying changes in its firmware. Not every BMC tells. */
export async function stillStarting(machine: RedfishMachine): Promise<string | undefined> {
  const { PowerState, BootProgress } = (await machine.system()).document;
  const stage = BootProgress?.LastState ?? "";
  return PowerState !== "Off" && STARTING.test(stage) ? `the firmware is still at ${stage}` : undefined;
}

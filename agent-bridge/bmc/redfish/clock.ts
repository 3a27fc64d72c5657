import type { CommandArgs } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { RedfishMachine } from "./machine.ts";
import { manager } from "./resources.ts";

const TOLERANCE_MS = 120_000;

export async function setClock(machine: RedfishMachine, { time, offset }: CommandArgs<"clock.set">) {
  const [bmc] = await machine.managers();
  if (!bmc) throw machine.lacks("a clock");
  // Many BMCs refuse fractions of a second, and `Z`.
  const DateTime = (time ?? new Date().toISOString()).replace(/\.\d+/, "").replace(/Z$/, "+00:00");
  await machine.patch(bmc, { DateTime, DateTimeLocalOffset: offset });
  const shown = (await machine.read(bmc.path, manager)).document.DateTime;
  if (Math.abs(Date.parse(shown ?? "") - Date.parse(DateTime)) < TOLERANCE_MS) return;
  const message = `${machine.name} shows the time ${shown} after being set to ${DateTime}. Check whether it follows NTP.`;
  throw new CommandFailure("failed", message);
}

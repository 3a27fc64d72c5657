/** Setting a boot override, which is where Redfish services disagree most. */
import { BOOT_MODES, type BootDevice, type BootMode } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { BootOverride } from "../driver.ts";
import type { RedfishMachine, Resource } from "./machine.ts";
import { isRefusal, Rejection } from "./rejection.ts";
import { type System, system } from "./resources.ts";
import { secretsIn } from "./url-secrets.ts";

/** In order of preference. */
export const TARGETS: Record<BootDevice, string[]> = {
  pxe: ["Pxe"],
  disk: ["Hdd"],
  cdrom: ["Cd", "UsbCd"],
  bios: ["BiosSetup"],
  safe: [],
  uefihttp: ["UefiHttp"],
};
const MODES: Record<BootMode, string> = { bios: "Legacy", uefi: "UEFI" };

type Boot = NonNullable<System["Boot"]>;

export const bootModeOf = ({ Boot }: System) =>
  BOOT_MODES.find((mode) => MODES[mode] === Boot?.BootSourceOverrideMode) ?? null;

export function targetFor(device: BootDevice, { Boot, Manufacturer = "", Model = "" }: System) {
  const allowed = Boot?.["BootSourceOverrideTarget@Redfish.AllowableValues"];
  // On a Supermicro, `Cd` is a physical drive, except on this model.
  const virtualIsUsb = /supermicro/i.test(Manufacturer) && !/ARS-111GL-NHR/i.test(Model);
  if (device === "cdrom" && virtualIsUsb && allowed?.includes("UsbCd")) return "UsbCd";
  return TARGETS[device].find((target) => !allowed?.length || allowed.includes(target));
}

export async function setBootOverride(machine: RedfishMachine, override: BootOverride, httpBootUri?: string) {
  const { device, persistent, bootMode, installed } = override;
  const current = await machine.system();
  const { Boot: boot, Manufacturer = "" } = current.document;
  const target = targetFor(device, current.document);
  if (!target) {
    const message = `${machine.name} cannot boot from ${device}. Check the node's supported boot devices.`;
    throw new CommandFailure("refused", message);
  }
  // A BMC that shows no mode has no way to set one.
  const mode = boot?.BootSourceOverrideMode && bootMode ? MODES[bootMode] : boot?.BootSourceOverrideMode;
  if (installed && device === "disk" && mode === MODES.uefi && /lenovo/i.test(Manufacturer)) {
    // An override would make it discard the new boot entry, and stop at a recovery screen.
    if (boot?.BootSourceOverrideEnabled !== "Disabled") {
      await write(machine, current, () => [{ BootSourceOverrideEnabled: "Disabled" }]);
    }
    return { persistent };
  }
  const attempt = async (enabled: string) => {
    const wanted = {
      BootSourceOverrideTarget: target,
      BootSourceOverrideEnabled: enabled,
      BootSourceOverrideMode: mode,
      HttpBootUri: httpBootUri,
    };
    const after = await machine.read(await write(machine, current, (now) => spellings(wanted, now)), system);
    const { BootSourceOverrideMode: actual, BootSourceOverrideEnabled: lasting } = after.document.Boot ?? {};
    // On some BMCs, setting the device flips the mode.
    if (mode && actual && actual !== mode)
      await write(machine, after, (now) => alone({ BootSourceOverrideMode: mode }, now));
    return { persistent: enabled === "Continuous" && lasting !== "Once" };
  };
  const offered = boot?.["BootSourceOverrideEnabled@Redfish.AllowableValues"]?.includes("Continuous") ?? true;
  if (!persistent || !offered) return attempt("Once");
  return attempt("Continuous").catch((refusal) => {
    if (!isRefusal(refusal)) throw refusal;
    return attempt("Once").catch((error) => Promise.reject(isRefusal(error) ? refusal : error));
  });
}

export async function requestBootMode(machine: RedfishMachine, mode: BootMode): Promise<void> {
  const current = await machine.system();
  if (!bootModeOf(current.document)) throw machine.lacks("a choice of boot mode");
  await write(machine, current, (now) => alone({ BootSourceOverrideMode: MODES[mode] }, now));
}

export async function forgetHttpBootUri(machine: RedfishMachine): Promise<void> {
  const current = await machine.system();
  if (!current.document.Boot?.HttpBootUri) return;
  await write(machine, current, (now) => [...alone({ HttpBootUri: null }, now), { HttpBootUri: "" }]);
}

/** Tries each form at each place until one is taken, and gives that place. */
async function write(machine: RedfishMachine, current: Resource<System>, forms: (now: Boot) => Boot[]) {
  let firstRefusal: Rejection | undefined;
  for await (const resource of writablePlaces(machine, current)) {
    for (const Boot of forms(resource.document.Boot ?? {})) {
      try {
        await machine.patch(resource, { Boot }, secretsIn(Boot.HttpBootUri ?? ""));
        return resource.path;
      } catch (error) {
        if (!isRefusal(error)) throw error;
        firstRefusal ??= error;
      }
    }
  }
  throw firstRefusal;
}

/** Nokia takes boot fields only at the settings resource; other vendors have one without them. */
async function* writablePlaces(machine: RedfishMachine, current: Resource<System>) {
  yield current;
  const path = current.document["@Redfish.Settings"]?.SettingsObject;
  const settings = await machine.follow(path, system).catch((error) => {
    if (!(error instanceof Rejection)) throw error;
  });
  if (settings?.document.Boot) yield settings;
}

/** Supermicro and others want all three fields every time; the rest may refuse one that is unchanged. */
function spellings(wanted: Boot, current: Boot): Boot[] {
  const changed = { ...wanted };
  for (const field of ["BootSourceOverrideEnabled", "BootSourceOverrideMode"] as const) {
    if (changed[field] === current[field]) changed[field] = undefined;
  }
  return JSON.stringify(changed) === JSON.stringify(wanted) ? [wanted] : [wanted, changed];
}

/** The forms of a change that leaves the override as it is. */
function alone(change: Boot, current: Boot): Boot[] {
  const { BootSourceOverrideTarget, BootSourceOverrideEnabled, BootSourceOverrideMode } = current;
  return [{ BootSourceOverrideTarget, BootSourceOverrideEnabled, BootSourceOverrideMode, ...change }, change];
}

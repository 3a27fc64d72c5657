/** The system's `Boot` object: Redfish's words for a chassis's boot settings. */
import * as v from "valibot";
import type { BootSettings } from "./chassis.ts";
import type { Reply } from "./loopback-server.ts";
import type { Bmc } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";

const TARGETS = {
  none: "None",
  pxe: "Pxe",
  disk: "Hdd",
  cdrom: "Cd",
  bios: "BiosSetup",
  uefihttp: "UefiHttp",
};
const OVERRIDES = { disabled: "Disabled", once: "Once", continuous: "Continuous" };
const MODES = { bios: "Legacy", uefi: "UEFI" };

/** Ours for one of Redfish's words. */
function oursFor<Ours extends string>(words: Record<Ours, string>, word: string | undefined) {
  // Object.keys forgets the type of the keys.
  return (Object.keys(words) as Ours[]).find((each) => words[each] === word);
}

function targets({ has }: Bmc): string[] {
  const all = Object.values(TARGETS).filter(
    (each) => each !== TARGETS.uefihttp || !has("power-and-boot-only"),
  );
  return has("usb-cd") || has("supermicro-cd") ? [...all, "UsbCd"] : all;
}

export const bootPatch = (bmc: Bmc) =>
  v.strictObject({
    BootSourceOverrideTarget: v.optional(v.picklist(targets(bmc))),
    BootSourceOverrideEnabled: v.optional(
      v.picklist(
        Object.values(OVERRIDES).filter((each) => each !== OVERRIDES.continuous || !bmc.has("no-continuous")),
      ),
    ),
    BootSourceOverrideMode: v.optional(v.picklist(Object.values(MODES))),
    HttpBootUri: v.nullish(v.string()),
  });

export async function bootDocument(bmc: Bmc) {
  const boot = await bmc.chassis.getBoot();
  return {
    BootSourceOverrideTarget: (boot.override !== "disabled" && bmc.passing.cdTarget) || TARGETS[boot.device],
    "BootSourceOverrideTarget@Redfish.AllowableValues": targets(bmc),
    BootSourceOverrideEnabled: OVERRIDES[boot.override],
    // The BMCs that lack `Continuous` do not say so.
    "BootSourceOverrideEnabled@Redfish.AllowableValues": Object.values(OVERRIDES),
    BootSourceOverrideMode: MODES[boot.mode],
    "BootSourceOverrideMode@Redfish.AllowableValues": Object.values(MODES),
    ...(!bmc.has("power-and-boot-only") && { HttpBootUri: boot.httpBootUri ?? null }),
  };
}

export async function patchBoot(
  bmc: Bmc,
  Boot: v.InferOutput<ReturnType<typeof bootPatch>>,
): Promise<Reply | undefined> {
  const { has, chassis, state, passing } = bmc;
  const { BootSourceOverrideTarget: target, HttpBootUri } = Boot;
  const current = await chassis.getBoot();
  let override = oursFor(OVERRIDES, Boot.BootSourceOverrideEnabled);
  let mode = oursFor(MODES, Boot.BootSourceOverrideMode);
  if (has("full-boot-patch") && !(target && override && mode)) {
    return redfishError("PropertyMissing", "The target, enabled and mode fields are all required.");
  }
  if (has("unchanged-enabled-refused") && override === current.override) {
    return redfishError("PropertyValueConflict", "BootSourceOverrideEnabled already has that value.");
  }
  let device = oursFor(TARGETS, target);
  if (target) passing.cdTarget = target.endsWith("Cd") ? target : "";
  if (target?.endsWith("Cd")) device = target === (has("usb-cd") ? "UsbCd" : "Cd") ? "cdrom" : "none";
  if (has("lenovo-recovery") && device === "disk" && (mode ?? current.mode) === "uefi") device = "bios";
  if (has("enabled-always-needed") && target) override ??= "once";
  if (has("device-flips-mode") && device && device !== current.device) {
    mode = (mode ?? current.mode) === "uefi" ? "bios" : "uefi";
  }
  const changes: Partial<BootSettings> = { ...(device && { device }), ...(override && { override }) };
  if (mode && !has("settings-need-restart")) changes.mode = mode;
  else if (mode && mode !== current.mode) state.pendingBoot.mode = mode;
  if (HttpBootUri !== undefined) changes.httpBootUri = HttpBootUri || undefined;
  await chassis.setBoot(changes);
  return undefined;
}

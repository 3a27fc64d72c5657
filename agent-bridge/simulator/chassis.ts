/** What a BMC controls. The simulated rack implements it in memory, and the lab with QEMU. */
import * as v from "valibot";
import { BOOT_MODES, type Power } from "../../src/bridges/protocol/commands.ts";

export const bootSettings = v.object({
  device: v.picklist(["none", "pxe", "disk", "cdrom", "bios", "uefihttp"]),
  /** How long `device` takes the place of the firmware's own boot order. */
  override: v.picklist(["disabled", "once", "continuous"]),
  mode: v.picklist(BOOT_MODES),
  /** The URL of the image in the virtual CD drive. */
  cdImage: v.optional(v.string()),
  /** What the device `uefihttp` loads. */
  httpBootUri: v.optional(v.string()),
  secureBoot: v.optional(v.boolean()),
});

export type BootSettings = v.InferOutput<typeof bootSettings>;

export interface Chassis {
  getPower(): Promise<Power>;
  /** Also called when the machine is already in that state. */
  setPower(power: Power): Promise<void>;
  getBoot(): Promise<BootSettings>;
  /** A setting that is given as undefined is cleared. */
  setBoot(changes: Partial<BootSettings>): Promise<void>;
}

/** The device that a power-on boots from, and the settings afterwards: a one-time override is spent. */
export function takeBootDevice(boot: BootSettings): { device: BootSettings["device"]; after: BootSettings } {
  return {
    device: boot.override === "disabled" ? "none" : boot.device,
    after: boot.override === "once" ? { ...boot, device: "none", override: "disabled" } : boot,
  };
}

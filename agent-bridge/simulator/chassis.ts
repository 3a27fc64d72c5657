/** What a BMC controls. The simulated rack implements it in memory, and the lab with QEMU. */
import * as v from "valibot";
import { BOOT_MODES, type Power } from "../../src/bridges/protocol/commands.ts";

export const bootSettings = v.object({
  device: v.picklist(["none", "pxe", "disk", "cdrom", "bios"]),
  /** How long `device` takes the place of the firmware's own boot order. */
  override: v.picklist(["disabled", "once", "continuous"]),
  mode: v.picklist(BOOT_MODES),
});

export type BootSettings = v.InferOutput<typeof bootSettings>;

export interface Chassis {
  getPower(): Promise<Power>;
  /** Also called when the machine is already in that state. */
  setPower(power: Power): Promise<void>;
  getBoot(): Promise<BootSettings>;
  setBoot(changes: Partial<BootSettings>): Promise<void>;
}

/** The device that a power-on boots from, and the settings afterwards: a one-time override is spent. */
export function takeBootDevice(boot: BootSettings): { device: BootSettings["device"]; after: BootSettings } {
  return {
    device: boot.override === "disabled" ? "none" : boot.device,
    after: boot.override === "once" ? { ...boot, device: "none", override: "disabled" } : boot,
  };
}

/** What the handlers need from a BMC. A driver serves one command, and stops when that is aborted. */
import type { BootDevice, BootMode, CommandResult, Power } from "../../src/bridges/protocol/commands.ts";

export type PowerState = Power | "turning-on" | "turning-off";
export type PowerAction = Power | "soft-off";

export interface BootOverride {
  device: BootDevice;
  persistent: boolean;
  bootMode?: BootMode | undefined;
}

export interface BmcDriver {
  describe(): Promise<{ power: PowerState; bootMode: BootMode | null; vendor: string | null }>;
  powerState(): Promise<PowerState>;
  /** Returns once the BMC has accepted the request, which is before the state changes. */
  requestPower(action: PowerAction): Promise<void>;
  bootDevice(): Promise<CommandResult<"boot-device.get">>;
  supportedBootDevices(): Promise<BootDevice[]>;
  /** Says whether the override will outlast the next boot: some BMCs cannot make it. */
  setBootDevice(override: BootOverride): Promise<{ persistent: boolean }>;
}

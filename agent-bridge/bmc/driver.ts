/** What the handlers need from a BMC. A driver serves one command, and stops when that is aborted. */
import type { BootDevice, BootMode, CommandResult, Power } from "../../src/bridges/protocol/commands.ts";

export type PowerState = Power | "turning-on" | "turning-off";
export type PowerAction = Power | "soft-off" | "reset";

export interface BootOverride {
  device: BootDevice;
  persistent: boolean;
  bootMode?: BootMode | undefined;
  installed?: boolean | undefined;
}

export interface BmcDriver {
  /** On Redfish it costs no more than `powerState`. */
  describe(): Promise<Omit<CommandResult<"system.get">, "power" | "secureBoot"> & { power: PowerState }>;
  /** Null if the machine does not tell. */
  secureBoot(): Promise<boolean | null>;
  injectNmi(): Promise<void>;
  powerState(): Promise<PowerState>;
  /** Returns once the BMC has accepted the request, which is before the state changes. */
  requestPower(action: PowerAction): Promise<void>;
  bootDevice(): Promise<CommandResult<"boot-device.get">>;
  supportedBootDevices(): Promise<BootDevice[]>;
  /** Says whether the override will outlast the next boot: some BMCs cannot make it. */
  setBootDevice(override: BootOverride): Promise<{ persistent: boolean }>;
}

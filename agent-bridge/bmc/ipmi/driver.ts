import { BOOT_DEVICES, type BootDevice, type IpmiBmc } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure, isUnreachable } from "../../handler.ts";
import type { BmcDriver, BootOverride, PowerAction } from "../driver.ts";
import type { Ipmitool } from "./ipmitool.ts";

/** The second byte of the boot flags (IPMI 2.0, section 28.13). */
const SELECTORS: Partial<Record<BootDevice, number>> = {
  pxe: 0x04,
  disk: 0x08,
  safe: 0x0c,
  cdrom: 0x14,
  bios: 0x18,
};
const SELECTOR_MASK = 0x3c;
const SUPERMICRO_UEFI_DISK = 0x24;
/** By enterprise number too, as ipmitool has names only where IANA's registry is installed. */
const SUPERMICRO = /^Manufacturer (ID\s*: (10876|47488)\b|Name\s*: super ?micro)/im;
const LENOVO = /^Manufacturer (ID\s*: 19046\b|Name\s*: lenovo)/im;
/** What ipmitool says when a BMC restarts before it has answered. */
const NO_ANSWER = /no response|timeout|Unable to send/i;
const Flag = { valid: 0x80, persistent: 0x40, uefi: 0x20 };
const SET_BOOT_OPTION = [0x00, 0x08];
const STOP_BOOT_FLAG_TIMER = [0x03, 0x08];
const BOOT_FLAGS = 0x05;

const inHex = (bytes: number[]) => bytes.map((byte) => `0x${byte.toString(16).padStart(2, "0")}`);

export class IpmiDriver implements BmcDriver {
  readonly #bmc: IpmiBmc;
  readonly #run: (...command: string[]) => Promise<string>;
  readonly #runOnce: (...command: string[]) => Promise<string>;
  readonly #runSecretly: (...command: string[]) => Promise<string>;

  constructor(ipmitool: Ipmitool, bmc: IpmiBmc, signal: AbortSignal) {
    this.#bmc = bmc;
    this.#run = (...command) => ipmitool.run(bmc, command, signal);
    this.#runOnce = (...command) => ipmitool.run(bmc, command, signal, { once: true });
    this.#runSecretly = (...command) => ipmitool.run(bmc, command, signal, { once: true, isSecret: true });
  }

  /** The boot flags tell what was asked for the next boot, not the firmware's mode, so that is unknown. */
  async describe() {
    const power = await this.powerState();
    const vendor = /^Manufacturer Name\s*: (?!Unknown)(.+)/m.exec(await this.#identity())?.[1]?.trim();
    return { power, bootMode: null, vendor: vendor ?? null };
  }

  async secureBoot() {
    return null;
  }

  async powerState() {
    const state = /Chassis Power is (\w+)/.exec(await this.#run("chassis", "power", "status"))?.[1];
    if (state === "on" || state === "off") return state;
    const message = `The BMC at ${this.#bmc.address} reports no power state. Check the node's IPMI bridging settings, and the BMC.`;
    throw new CommandFailure("failed", message);
  }

  async requestPower(action: PowerAction) {
    await this.#run("chassis", "power", action === "soft-off" ? "soft" : action);
  }

  async injectNmi() {
    await this.#runOnce("chassis", "power", "diag");
  }

  /** They may set a password. */
  async sendRaw(bytes: number[]) {
    await this.#runSecretly("raw", ...inHex(bytes));
  }

  async resetBmc(warm: boolean) {
    // So that silence afterwards can only mean that the BMC is restarting.
    await this.powerState();
    await this.#runOnce("bmc", "reset", warm ? "warm" : "cold").catch((error) => {
      if (!isUnreachable(error) && !(error instanceof CommandFailure && NO_ANSWER.test(error.message)))
        throw error;
    });
  }

  async bootDevice() {
    const output = await this.#run("chassis", "bootparam", "get", `${BOOT_FLAGS}`);
    const [flags = 0, data = 0] = Buffer.from(/Boot parameter data: (\w+)/.exec(output)?.[1] ?? "", "hex");
    const selector = data & SELECTOR_MASK;
    const device =
      selector === SUPERMICRO_UEFI_DISK ? "disk" : BOOT_DEVICES.find((each) => SELECTORS[each] === selector);
    return device
      ? { device, persistent: (flags & Flag.persistent) !== 0 }
      : { device: null, persistent: null };
  }

  async supportedBootDevices() {
    return BOOT_DEVICES.filter((device) => device in SELECTORS);
  }

  /** As raw bytes, since some releases of ipmitool drop one of `efiboot` and `persistent` when given both. */
  async setBootDevice({ device, persistent, bootMode, installed }: BootOverride) {
    let selector = SELECTORS[device];
    if (selector === undefined) {
      throw new CommandFailure(
        "refused",
        `IPMI cannot boot from ${device}. Check the node's supported boot devices.`,
      );
    }
    const uefi = bootMode === "uefi";
    const identity = uefi && device === "disk" ? await this.#identity() : "";
    if (SUPERMICRO.test(identity)) selector = SUPERMICRO_UEFI_DISK;
    if (installed && LENOVO.test(identity)) {
      // An override would make it discard the new boot entry, and stop at a recovery screen.
      await this.#setBootOption([BOOT_FLAGS, 0, 0, 0, 0, 0]);
      return { persistent };
    }
    if (this.#bmc.disableBootTimeout) await this.#setBootOption(STOP_BOOT_FLAG_TIMER);
    const flags = Flag.valid | (persistent ? Flag.persistent : 0) | (uefi ? Flag.uefi : 0);
    await this.#setBootOption([BOOT_FLAGS, flags, selector, 0, 0, 0]);
    return { persistent };
  }

  #setBootOption(bytes: number[]): Promise<string> {
    return this.#run("raw", ...inHex([...SET_BOOT_OPTION, ...bytes]));
  }

  /** Empty for a controller that will not say, which is no reason to fail. */
  #identity(): Promise<string> {
    return this.#run("mc", "info").catch((error) => {
      if (error instanceof CommandFailure && error.kind === "failed") return "";
      throw error;
    });
  }
}

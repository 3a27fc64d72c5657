import { BOOT_DEVICES, HEALTH_STATES } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { BmcDriver, BootOverride, PowerAction, PowerState } from "../driver.ts";
import { bootModeOf, setBootOverride, TARGETS, targetFor } from "./boot-override.ts";
import type { RedfishMachine } from "./machine.ts";
import type { System } from "./resources.ts";
import { readSecureBoot } from "./secure-boot.ts";

const POWER_STATES = new Map<string | undefined, PowerState>([
  ["on", "on"],
  ["paused", "on"],
  ["off", "off"],
  ["poweringon", "turning-on"],
  ["poweringoff", "turning-off"],
]);

/** The standard reset type, and what to use on a BMC that lists only the other. */
const RESET_TYPES: Record<PowerAction, [string, string?]> = {
  on: ["On", "ForceOn"],
  off: ["ForceOff"],
  "soft-off": ["GracefulShutdown", "PushPowerButton"],
  reset: ["ForceRestart", "GracefulRestart"],
};

export class RedfishDriver implements BmcDriver {
  readonly #machine: RedfishMachine;

  constructor(machine: RedfishMachine) {
    this.#machine = machine;
  }

  async describe() {
    const { document } = await this.#machine.system();
    return {
      power: this.#powerOf(document),
      bootMode: bootModeOf(document),
      vendor: document.Manufacturer?.trim() || null,
      health: HEALTH_STATES.find((each) => each === document.Status?.Health) ?? null,
    };
  }

  /** Not being told is no reason to fail: a Supermicro without a licence answers 403. */
  secureBoot() {
    return readSecureBoot(this.#machine).catch((error) => {
      if (error instanceof CommandFailure) return null;
      throw error;
    });
  }

  async powerState() {
    return this.#powerOf((await this.#machine.system()).document);
  }

  requestPower(action: PowerAction) {
    return this.#reset(RESET_TYPES[action]);
  }

  injectNmi() {
    return this.#reset(["Nmi"]);
  }

  async bootDevice() {
    const { Boot } = (await this.#machine.system()).document;
    const { BootSourceOverrideTarget: target = "", BootSourceOverrideEnabled: enabled } = Boot ?? {};
    const device = BOOT_DEVICES.find((each) => TARGETS[each].includes(target));
    if (!device || enabled === "Disabled") return { device: null, persistent: null };
    return { device, persistent: enabled ? enabled === "Continuous" : null };
  }

  async supportedBootDevices() {
    const { document } = await this.#machine.system();
    return BOOT_DEVICES.filter((device) => targetFor(device, document));
  }

  setBootDevice(override: BootOverride) {
    return setBootOverride(this.#machine, override);
  }

  async #reset(types: [string, string?]): Promise<void> {
    const { path, document } = await this.#machine.system();
    const reset = document.Actions?.["#ComputerSystem.Reset"];
    const allowed = reset?.["ResetType@Redfish.AllowableValues"] ?? [];
    await this.#machine.send({
      method: "POST",
      path: reset?.target ?? `${path.replace(/\/$/, "")}/Actions/ComputerSystem.Reset`,
      body: { ResetType: types.find((type) => type && allowed.includes(type)) ?? types[0] },
    });
  }

  #powerOf({ PowerState }: System): PowerState {
    const state = POWER_STATES.get(PowerState?.toLowerCase());
    if (state) return state;
    const message = `${this.#machine.name} reports no known power state. Check that redfish_system_id names a system, and that the BMC has finished starting.`;
    throw new CommandFailure("failed", message);
  }
}

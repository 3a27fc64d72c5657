import { BOOT_DEVICES, BOOT_MODES } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { BmcDriver, BootOverride, PowerAction, PowerState } from "../driver.ts";
import { BootOverrideWriter, MODES, type Resource, TARGETS, targetFor } from "./boot-override.ts";
import { type RedfishClient, ROOT_PATH } from "./client.ts";
import { collection, type System, serviceRoot, system } from "./resources.ts";

const SYSTEMS_PATH = "/redfish/v1/Systems";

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
};

export class RedfishDriver implements BmcDriver {
  readonly #client: RedfishClient;
  readonly #systemId: string | undefined;
  readonly #signal: AbortSignal;

  constructor(client: RedfishClient, systemId: string | undefined, signal: AbortSignal) {
    this.#client = client;
    this.#systemId = systemId;
    this.#signal = signal;
  }

  async describe() {
    const { document } = await this.#system();
    return {
      power: this.#powerOf(document),
      bootMode: BOOT_MODES.find((mode) => MODES[mode] === document.Boot?.BootSourceOverrideMode) ?? null,
      vendor: document.Manufacturer?.trim() || null,
    };
  }

  async powerState() {
    return this.#powerOf((await this.#system()).document);
  }

  async requestPower(action: PowerAction) {
    const { path, document } = await this.#system();
    const reset = document.Actions?.["#ComputerSystem.Reset"];
    const allowed = reset?.["ResetType@Redfish.AllowableValues"] ?? [];
    const types = RESET_TYPES[action];
    await this.#client.send({
      method: "POST",
      path: reset?.target ?? `${path.replace(/\/$/, "")}/Actions/ComputerSystem.Reset`,
      body: { ResetType: types.find((type) => type && allowed.includes(type)) ?? types[0] },
      signal: this.#signal,
    });
  }

  async bootDevice() {
    const { Boot } = (await this.#system()).document;
    const { BootSourceOverrideTarget: target = "", BootSourceOverrideEnabled: enabled } = Boot ?? {};
    const device = BOOT_DEVICES.find((each) => TARGETS[each].includes(target));
    if (!device || enabled === "Disabled") return { device: null, persistent: null };
    return { device, persistent: enabled ? enabled === "Continuous" : null };
  }

  async supportedBootDevices() {
    const { Boot } = (await this.#system()).document;
    return BOOT_DEVICES.filter((device) => targetFor(device, Boot));
  }

  async setBootDevice(override: BootOverride) {
    return new BootOverrideWriter(this.#client, this.#signal).set(await this.#system(), override);
  }

  async #system(): Promise<Resource> {
    const id = this.#systemId || (await this.#onlySystem());
    const path = id.includes("/") ? id : `${SYSTEMS_PATH}/${encodeURIComponent(id)}`;
    return { path, ...(await this.#client.get(path, system, this.#signal)) };
  }

  async #onlySystem(): Promise<string> {
    const root = await this.#client.get(ROOT_PATH, serviceRoot, this.#signal);
    const path = root.document.Systems?.["@odata.id"] ?? SYSTEMS_PATH;
    const { document } = await this.#client.get(path, collection, this.#signal);
    const paths = document.Members.map((member) => member["@odata.id"]);
    if (paths[0] && paths.length === 1) return paths[0];
    const advice = paths[0] ? `Set redfish_system_id to one, such as ${paths[0]}` : "Check redfish_address";
    throw new CommandFailure(
      "refused",
      `The BMC at ${this.#client.origin} has ${paths.length} systems. ${advice}.`,
    );
  }

  #powerOf({ PowerState }: System): PowerState {
    const state = POWER_STATES.get(PowerState?.toLowerCase());
    if (state) return state;
    const message = `The BMC at ${this.#client.origin} reports no known power state. Check that redfish_system_id names a system, and that the BMC has finished starting.`;
    throw new CommandFailure("failed", message);
  }
}

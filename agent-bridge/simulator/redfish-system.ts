/** The ComputerSystem resource, and its power. */
import { createHash } from "node:crypto";
import * as v from "valibot";
import type { Power } from "../../src/bridges/protocol/commands.ts";
import type { Call, Reply } from "./loopback-server.ts";
import { applyPendingBios } from "./redfish-bios.ts";
import { bootDocument, bootPatch, patchBoot } from "./redfish-boot.ts";
import { link, MANUFACTURER, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, DONE, type Endpoints, lightState, taking } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";
import { finishPendingTasks } from "./redfish-tasks.ts";

const SETTINGS_PATH = `${RedfishPath.system}/Settings`;
const MEMORY_GIB = 16;

const RESETS = new Map<string, Power[]>([
  ["On", ["on"]],
  ["ForceOn", ["on"]],
  ["ForceOff", ["off"]],
  ["GracefulShutdown", ["off"]],
  ["ForceRestart", ["off", "on"]],
  ["GracefulRestart", ["off", "on"]],
  ["Nmi", []],
]);

const hasSettings = ({ has }: Bmc) => has("boot-in-settings") || has("settings-without-boot");

export function systemEndpoints(bmc: Bmc): Endpoints {
  const inSettings = bmc.has("boot-in-settings");
  const patch = (takesBoot: boolean) => (call: Call) =>
    taking(
      v.strictObject({ Boot: v.optional(bootPatch(bmc)), IndicatorLED: v.optional(lightState) }),
      (body) => {
        if (body.Boot && !takesBoot)
          return redfishError("PropertyNotWritable", "Boot cannot be changed here.");
        if (body.IndicatorLED) bmc.state.lights[RedfishPath.system] = body.IndicatorLED;
        return body.Boot && patchBoot(bmc, body.Boot);
      },
    )(call);
  const settings = async () => ({
    ...resource(SETTINGS_PATH, "ComputerSystem", "v1_10_0", "Pending settings"),
    ...(inSettings && { Boot: await bootDocument(bmc) }),
  });
  return {
    [RedfishPath.system]: { GET: () => systemDocument(bmc), PATCH: patch(!inSettings) },
    [RedfishPath.reset]: { POST: (call) => reset(bmc, call) },
    ...(hasSettings(bmc) && { [SETTINGS_PATH]: { GET: settings, PATCH: patch(inSettings) } }),
  };
}

async function reset(bmc: Bmc, { json }: Call): Promise<Reply> {
  const { chassis, state } = bmc;
  if (json === undefined) return redfishError("MalformedJSON", "The body is not JSON.");
  if (!v.is(v.object({ ResetType: v.string() }), json)) {
    return redfishError("ActionParameterMissing", "ResetType is required.");
  }
  const states = RESETS.get(json.ResetType);
  if (!states) {
    return redfishError("ActionParameterValueNotInList", `${json.ResetType} is not an allowed ResetType.`);
  }
  if (json.ResetType === "Nmi") state.nmis++;
  for (const power of states) {
    if (power === "on" && (await chassis.getPower()) === "off") {
      applyPendingBios(state);
      finishPendingTasks(bmc);
      if (Object.keys(state.pendingBoot).length > 0) await chassis.setBoot(state.pendingBoot);
      state.pendingBoot = {};
    }
    await chassis.setPower(power);
    bmc.passing.powerChanged = true;
  }
  return DONE;
}

/** The quirks that a client can only know by the maker's name come with that name. */
function identity({ has, name }: Bmc) {
  const usual = { Manufacturer: MANUFACTURER, Model: "Simulated machine", SerialNumber: name };
  if (has("usb-cd")) return { ...usual, Manufacturer: "Supermicro" };
  if (has("supermicro-cd")) return { ...usual, Manufacturer: "Supermicro", Model: "ARS-111GL-NHR" };
  if (has("lenovo-recovery")) return { ...usual, Manufacturer: "Lenovo" };
  if (has("service-tag-in-sku"))
    return { ...usual, Manufacturer: "Dell Inc.", SerialNumber: "BOARD1", SKU: name };
  return usual;
}

async function systemDocument(bmc: Bmc) {
  const { has, name, state } = bmc;
  const isOn = (await bmc.chassis.getPower()) === "on";
  const full = !has("power-and-boot-only");
  const reset = { target: RedfishPath.reset, "ResetType@Redfish.AllowableValues": [...RESETS.keys()] };
  return {
    ...resource(RedfishPath.system, "ComputerSystem", "v1_13_0", name),
    ...identity(bmc),
    SystemType: "Virtual",
    Status: { State: "Enabled", Health: state.health },
    PowerState: isOn ? "On" : "Off",
    Boot: await bootDocument(bmc),
    Links: {
      [has("managers-link") ? "Managers" : "ManagedBy"]: [link(RedfishPath.manager)],
      ...(full && { Chassis: [link(RedfishPath.chassis)] }),
    },
    ...(!has("no-actions") && { Actions: { "#ComputerSystem.Reset": reset } }),
    ...(hasSettings(bmc) && { "@Redfish.Settings": { SettingsObject: link(SETTINGS_PATH) } }),
    ...(full && {
      UUID: createHash("sha256")
        .update(name)
        .digest("hex")
        .replace(/(.{8})(.{4}).(...).(...)(.{12}).*/, "$1-$2-4$3-8$4-$5"),
      BiosVersion: state.firmware.bios,
      BootProgress: { LastState: isOn ? "OSRunning" : "None" },
      IndicatorLED: state.lights[RedfishPath.system] ?? "Off",
      MemorySummary: { TotalSystemMemoryGiB: MEMORY_GIB },
      Bios: link(RedfishPath.bios),
      SecureBoot: link(RedfishPath.secureBoot),
      Processors: link(RedfishPath.processors),
      EthernetInterfaces: link(RedfishPath.nics),
      Storage: link(RedfishPath.storage),
      ...(has("media-under-system") && { VirtualMedia: link(RedfishPath.systemMedia) }),
    }),
  };
}

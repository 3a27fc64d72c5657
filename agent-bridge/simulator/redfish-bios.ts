/** The BIOS: its settings, which change at the next start, their registry, and secure boot. */
import * as v from "valibot";
import { link, MANUFACTURER, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, DONE, type Endpoints, listed, taking, withoutParameters } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";
import type { BmcState } from "./redfish-state.ts";

const SETTINGS_PATH = `${RedfishPath.bios}/Settings`;
const RESET_PATH = `${RedfishPath.bios}/Actions/Bios.ResetBios`;
const RESET_KEYS_PATH = `${RedfishPath.secureBoot}/Actions/SecureBoot.ResetKeys`;
const REGISTRY_ID = "BiosAttributeRegistry.1.0.0";
const REGISTRY_PATH = `${RedfishPath.registries}/${REGISTRY_ID}/en`;
const KEY_RESETS = ["ResetAllKeysToDefault", "DeleteAllKeys"];
const SWITCH = ["Enabled", "Disabled"];

const onOrOff = {
  Type: "Enumeration",
  Value: SWITCH.map((ValueName) => ({ ValueName })),
  DefaultValue: "Enabled",
};
const REGISTRY = {
  ProcVirtualization: onOrOff,
  LogicalProc: onOrOff,
  BootDelaySeconds: { Type: "Integer", LowerBound: 0, UpperBound: 60, DefaultValue: 5 },
  QuietBoot: { Type: "Boolean", DefaultValue: true },
  AssetTag: { Type: "String", MinLength: 0, MaxLength: 16, DefaultValue: "", IsSystemUniqueProperty: true },
  SystemModelName: { Type: "String", ReadOnly: true, DefaultValue: "Simulated machine" },
};

const writable = v.partial(
  v.strictObject({
    ProcVirtualization: v.picklist(SWITCH),
    LogicalProc: v.picklist(SWITCH),
    BootDelaySeconds: v.pipe(
      v.number(),
      v.integer(),
      v.minValue(0),
      v.maxValue(REGISTRY.BootDelaySeconds.UpperBound),
    ),
    QuietBoot: v.boolean(),
    AssetTag: v.pipe(v.string(), v.maxLength(REGISTRY.AssetTag.MaxLength)),
  }),
);
const change = v.strictObject({
  Attributes: writable,
  "@Redfish.SettingsApplyTime": v.optional(v.object({ ApplyTime: v.literal("OnReset") })),
});

export function applyPendingBios(state: BmcState): void {
  state.bios = { ...(!state.biosResetPending && state.bios), ...state.pendingBios };
  Object.assign(state, { pendingBios: {}, biosResetPending: false });
}

export function biosEndpoints(bmc: Bmc): Endpoints {
  const { state, has } = bmc;
  const defaults = Object.entries(REGISTRY).map(([name, { DefaultValue }]) => [name, DefaultValue]);
  return {
    [RedfishPath.bios]: {
      GET: () => ({
        ...resource(RedfishPath.bios, "Bios", "v1_2_0", "BIOS settings"),
        AttributeRegistry: REGISTRY_ID,
        Attributes: { ...Object.fromEntries(defaults), ...state.bios },
        ResetBiosToDefaultsPending: state.biosResetPending,
        "@Redfish.Settings": { SettingsObject: link(SETTINGS_PATH), SupportedApplyTimes: ["OnReset"] },
        Actions: { "#Bios.ResetBios": { target: RESET_PATH } },
      }),
    },
    [SETTINGS_PATH]: {
      GET: () => ({
        ...resource(SETTINGS_PATH, "Bios", "v1_2_0", "Pending settings"),
        Attributes: state.pendingBios,
      }),
      PATCH: taking(change, (body) => {
        if (has("apply-time-required") && !body["@Redfish.SettingsApplyTime"]) return;
        Object.assign(state.pendingBios, body.Attributes);
      }),
    },
    [RESET_PATH]: {
      POST: withoutParameters(bmc, () => {
        Object.assign(state, { pendingBios: {}, biosResetPending: true });
        return DONE;
      }),
    },
    ...registryEndpoints(),
    ...secureBootEndpoints(bmc),
  };
}

function registryEndpoints(): Endpoints {
  const file = () => ({
    ...resource(`${RedfishPath.registries}/${REGISTRY_ID}`, "MessageRegistryFile", "v1_1_0", "BIOS registry"),
    Registry: REGISTRY_ID,
    Languages: ["en"],
    Location: [{ Language: "en", Uri: REGISTRY_PATH }],
  });
  const registry = () => ({
    ...resource(REGISTRY_PATH, "AttributeRegistry", "v1_3_0", "BIOS attribute registry"),
    Id: REGISTRY_ID,
    Language: "en",
    OwningEntity: MANUFACTURER,
    RegistryVersion: "1.0.0",
    RegistryEntries: {
      Attributes: Object.entries(REGISTRY).map(([AttributeName, entry]) => ({
        AttributeName,
        ReadOnly: false,
        ResetRequired: true,
        ...entry,
      })),
    },
  });
  return {
    ...listed(RedfishPath.registries, "MessageRegistryFile", { [REGISTRY_ID]: { GET: file } }),
    [REGISTRY_PATH]: { GET: registry },
  };
}

function secureBootEndpoints({ state, chassis, has }: Bmc): Endpoints {
  return {
    [RedfishPath.secureBoot]: {
      GET: async () => ({
        ...resource(RedfishPath.secureBoot, "SecureBoot", "v1_1_0", "UEFI secure boot"),
        SecureBootEnable: (await chassis.getBoot()).secureBoot ?? false,
        SecureBootMode: state.secureBootKeys ? "UserMode" : "SetupMode",
        Actions: {
          "#SecureBoot.ResetKeys": {
            target: RESET_KEYS_PATH,
            "ResetKeysType@Redfish.AllowableValues": KEY_RESETS,
          },
        },
      }),
      PATCH: taking(
        v.strictObject({ SecureBootEnable: v.boolean() }),
        async ({ SecureBootEnable: secureBoot }) => {
          if (secureBoot && (await chassis.getBoot()).mode !== "uefi") {
            return redfishError("PropertyValueConflict", "Secure boot needs UEFI.");
          }
          if (has("settings-need-restart")) state.pendingBoot.secureBoot = secureBoot;
          else await chassis.setBoot({ secureBoot });
          return DONE;
        },
      ),
    },
    [RESET_KEYS_PATH]: {
      POST: taking(v.strictObject({ ResetKeysType: v.picklist(KEY_RESETS) }), ({ ResetKeysType }) => {
        state.secureBootKeys = ResetKeysType !== "DeleteAllKeys";
      }),
    },
  };
}

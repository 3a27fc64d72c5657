/** The ComputerSystem resource: Redfish's words for a chassis's power and boot settings. */
import { createHash } from "node:crypto";
import * as v from "valibot";
import type { Power } from "../../src/bridges/protocol/commands.ts";
import type { BootSettings, Chassis } from "./chassis.ts";
import type { Call, Reply } from "./loopback-server.ts";
import { link, MANUFACTURER, RedfishPath, resource } from "./redfish-documents.ts";
import { redfishError } from "./redfish-errors.ts";

const TARGETS = { none: "None", pxe: "Pxe", disk: "Hdd", cdrom: "Cd", bios: "BiosSetup" };
const OVERRIDES = { disabled: "Disabled", once: "Once", continuous: "Continuous" };
const MODES = { bios: "Legacy", uefi: "UEFI" };

const RESETS = new Map<string, Power[]>([
  ["On", ["on"]],
  ["ForceOn", ["on"]],
  ["ForceOff", ["off"]],
  ["GracefulShutdown", ["off"]],
  ["ForceRestart", ["off", "on"]],
  ["GracefulRestart", ["off", "on"]],
]);

/** Reads one of Redfish's words, and gives ours. */
function oneOf<Ours extends string>(words: Record<Ours, string>) {
  // Object.keys forgets the type of the keys.
  const ours = Object.keys(words) as Ours[];
  return v.optional(
    v.pipe(
      v.picklist(Object.values<string>(words)),
      v.transform((word) => ours.find((each) => words[each] === word)),
    ),
  );
}

const patch = v.strictObject({
  Boot: v.strictObject({
    BootSourceOverrideTarget: oneOf(TARGETS),
    BootSourceOverrideEnabled: oneOf(OVERRIDES),
    BootSourceOverrideMode: oneOf(MODES),
  }),
});

const reset = v.object({ ResetType: v.string() });

export class RedfishSystem {
  readonly #name: string;
  readonly #chassis: Chassis;

  constructor(name: string, chassis: Chassis) {
    this.#name = name;
    this.#chassis = chassis;
  }

  async get(): Promise<Reply> {
    const { document, etag } = await this.#read();
    return { status: 200, headers: { ETag: etag }, body: { "@odata.etag": etag, ...document } };
  }

  async patch({ headers, json }: Call): Promise<Reply> {
    const given = headers["if-match"];
    if (!given) return redfishError("PreconditionRequired", "A PATCH needs an If-Match header.");
    const { etag } = await this.#read();
    if (given !== "*" && given !== etag && `W/${given}` !== etag) {
      return redfishError("PreconditionFailed", "The ETag is not the resource's current one.");
    }

    const parsed = v.safeParse(patch, json);
    if (!parsed.success) {
      const [issue] = parsed.issues;
      const property = v.getDotPath(issue) ?? "the body";
      return issue.type === "picklist"
        ? redfishError("PropertyValueNotInList", `${issue.received} is not an allowed value of ${property}.`)
        : redfishError("PropertyUnknown", `Only the boot override can be changed; check ${property}.`);
    }
    const { Boot } = parsed.output;
    const changes: Partial<BootSettings> = {};
    if (Boot.BootSourceOverrideTarget) changes.device = Boot.BootSourceOverrideTarget;
    if (Boot.BootSourceOverrideEnabled) changes.override = Boot.BootSourceOverrideEnabled;
    if (Boot.BootSourceOverrideMode) changes.mode = Boot.BootSourceOverrideMode;
    await this.#chassis.setBoot(changes);
    return { status: 204 };
  }

  async reset({ json }: Call): Promise<Reply> {
    if (!v.is(reset, json)) return redfishError("ActionParameterMissing", "ResetType is required.");
    const states = RESETS.get(json.ResetType);
    if (!states) {
      return redfishError("ActionParameterValueNotInList", `${json.ResetType} is not an allowed ResetType.`);
    }
    for (const power of states) await this.#chassis.setPower(power);
    return { status: 204 };
  }

  async #read() {
    const boot = await this.#chassis.getBoot();
    const document = {
      ...resource(RedfishPath.system, "ComputerSystem", "v1_10_0", this.#name),
      SystemType: "Virtual",
      Manufacturer: MANUFACTURER,
      Model: "Simulated machine",
      SerialNumber: this.#name,
      Status: { State: "Enabled", Health: "OK" },
      PowerState: (await this.#chassis.getPower()) === "on" ? "On" : "Off",
      Boot: {
        BootSourceOverrideTarget: TARGETS[boot.device],
        "BootSourceOverrideTarget@Redfish.AllowableValues": Object.values(TARGETS),
        BootSourceOverrideEnabled: OVERRIDES[boot.override],
        "BootSourceOverrideEnabled@Redfish.AllowableValues": Object.values(OVERRIDES),
        BootSourceOverrideMode: MODES[boot.mode],
        "BootSourceOverrideMode@Redfish.AllowableValues": Object.values(MODES),
      },
      Links: { ManagedBy: [link(RedfishPath.manager)] },
      Actions: {
        "#ComputerSystem.Reset": {
          target: RedfishPath.reset,
          "ResetType@Redfish.AllowableValues": [...RESETS.keys()],
        },
      },
    };
    const digest = createHash("sha256").update(JSON.stringify(document)).digest("hex");
    return { document, etag: `W/"${digest.slice(0, 16)}"` };
  }
}

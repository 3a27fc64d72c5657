import * as v from "valibot";
import { CommandFailure } from "../../handler.ts";
import { bootModeOf } from "./boot-override.ts";
import type { RedfishMachine } from "./machine.ts";
import { action, flag, part, tagged } from "./resources.ts";

const KEY_RESETS = { default: "ResetAllKeysToDefault", none: "DeleteAllKeys" };

const secureBoot = v.object({
  ...tagged,
  SecureBootEnable: flag,
  Actions: part({ "#SecureBoot.ResetKeys": action }),
});

const find = async (machine: RedfishMachine) =>
  machine.follow((await machine.system()).document.SecureBoot, secureBoot);

export async function readSecureBoot(machine: RedfishMachine): Promise<boolean | null> {
  return (await find(machine))?.document.SecureBootEnable ?? null;
}

export async function requestSecureBoot(machine: RedfishMachine, enabled: boolean): Promise<void> {
  const resource = await find(machine);
  if (resource?.document.SecureBootEnable === undefined) throw machine.lacks("secure boot");
  if (enabled && bootModeOf((await machine.system()).document) === "bios") {
    throw new CommandFailure("refused", "Configuring secure boot requires UEFI. Set the boot mode first.");
  }
  await machine.patch(resource, { SecureBootEnable: enabled });
}

export async function resetSecureBootKeys(machine: RedfishMachine, to: keyof typeof KEY_RESETS) {
  const path = (await find(machine))?.document.Actions?.["#SecureBoot.ResetKeys"]?.target;
  if (!path) throw machine.lacks("a reset of the secure boot keys");
  await machine.send({ method: "POST", path, body: { ResetKeysType: KEY_RESETS[to] } });
}

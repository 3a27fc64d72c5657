import * as v from "valibot";
import type { BiosAttributes, ReportedBiosSetting, Staged } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import { readRegistry } from "./bios-registry.ts";
import { stillStarting } from "./boot-progress.ts";
import type { RedfishMachine } from "./machine.ts";
import { action, flag, lenient, part, settings, tagged, text } from "./resources.ts";

const SECRET_NAME = /(password|passphrase|pwd|secret)$/i;

const value = v.fallback(v.nullable(v.union([v.string(), v.number(), v.boolean()])), null);

const bios = v.object({
  ...tagged,
  "@Redfish.Settings": settings,
  AttributeRegistry: text,
  Attributes: lenient(v.record(v.string(), value)),
  ResetBiosToDefaultsPending: flag,
  Actions: part({ "#Bios.ResetBios": action }),
});

const find = async (machine: RedfishMachine) => machine.follow((await machine.system()).document.Bios, bios);

async function requireBios(machine: RedfishMachine) {
  const found = await find(machine);
  if (!found) throw machine.lacks("BIOS settings");
  return found;
}

export async function readBios(machine: RedfishMachine): Promise<ReportedBiosSetting[] | null> {
  const { Attributes, AttributeRegistry } = (await find(machine))?.document ?? {};
  if (!Attributes) return null;
  const registry = await readRegistry(machine, AttributeRegistry);
  return Object.entries(Attributes).map(([name, value]) => {
    const entry = registry.get(name);
    const secret = entry?.type === "Password" || (!entry?.allowed?.length && SECRET_NAME.test(name));
    return { name, value: secret ? null : value, ...entry };
  });
}

export async function stageBios(machine: RedfishMachine, Attributes: BiosAttributes): Promise<Staged> {
  const current = await requireBios(machine);
  const { SettingsObject, SupportedApplyTimes } = current.document["@Redfish.Settings"] ?? {};
  const pending = (await machine.follow(SettingsObject, bios)) ?? current;
  const now = current.document.Attributes ?? {};
  const unknown = Object.keys(Attributes).filter((name) => !Object.hasOwn(now, name));
  if (unknown.length > 0) {
    const message = `${machine.name} has no BIOS setting ${unknown.join(", ")}. Check the node's list of settings.`;
    throw new CommandFailure("refused", message);
  }
  const next = { ...now, ...pending.document.Attributes };
  const holds = (values: typeof now) =>
    Object.entries(Attributes).every(([name, each]) => values[name] === each);
  if (holds(next) && holds(now)) return { restart: false };
  // Without it, a Dell makes no job of the change, and so never applies it.
  const applyTime = SupportedApplyTimes?.includes("OnReset") && {
    "@Redfish.SettingsApplyTime": { ApplyTime: "OnReset" },
  };
  const secrets = Object.entries(Attributes).flatMap(([name, each]) =>
    SECRET_NAME.test(name) ? `${each}` : [],
  );
  await machine.patch(pending, { Attributes, ...applyTime }, secrets);
  return { restart: true };
}

/** Whether these values already wait for a restart. A Dell refuses a second job for them. */
export async function isBiosStaged(machine: RedfishMachine, attributes: BiosAttributes): Promise<boolean> {
  const path = (await requireBios(machine)).document["@Redfish.Settings"]?.SettingsObject;
  const pending = (await machine.follow(path, bios))?.document.Attributes;
  return Object.entries(attributes).every(([name, each]) => pending?.[name] === each);
}

export async function resetBios(machine: RedfishMachine): Promise<Staged> {
  const path = (await requireBios(machine)).document.Actions?.["#Bios.ResetBios"]?.target;
  if (!path) throw machine.lacks("a reset of the BIOS settings");
  await machine.send({ method: "POST", path, body: {} });
  return { restart: true };
}

/** What has yet to happen before the machine runs with these values, if anything. */
export async function biosOutstanding(machine: RedfishMachine, attributes: BiosAttributes) {
  const { Attributes = {}, ResetBiosToDefaultsPending } = (await requireBios(machine)).document;
  // A password reads back as null.
  const differing = Object.keys(attributes).filter(
    (name) => Attributes[name] !== null && `${Attributes[name]}` !== `${attributes[name]}`,
  );
  if (differing.length > 0) return `the BIOS settings ${differing.join(", ")} are not updated`;
  if (ResetBiosToDefaultsPending) return "the BIOS reset is still pending";
  // Values that show have been applied. A reset may leave no such sign.
  const shown = Object.keys(attributes).length > 0 || ResetBiosToDefaultsPending === false;
  return shown ? undefined : stillStarting(machine);
}

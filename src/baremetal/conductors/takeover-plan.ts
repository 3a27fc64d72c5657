/** How work goes on at another bridge, which has neither the lost one's journal, nor its images, nor its address. */
import * as v from "valibot";
import { type CommandName, commands } from "../../bridges/protocol/commands.ts";
import { bootOf } from "../boot/implementations.ts";
import type { World } from "../nodes/world.ts";
import { purposeOf, rebootAgent } from "../provision/sequences.ts";
import { stepFor } from "../provision/steps/catalogue.ts";
import type { NodeStep, NodeWork } from "../provision/stored-work.ts";

/** The command that a step was waiting for. It may or may not have reached the device. */
export interface Pending {
  name: CommandName;
  args: unknown;
}

/** Twice does what once does. Any other command, such as a firmware update, is never risked again. */
const REPEATABLE: CommandName[] = [
  "commands.cancel",
  "power.set",
  "boot-device.set",
  "boot-mode.set",
  "secure-boot.set",
  "http-boot.set",
  "media.insert",
  "media.eject",
  "indicator.set",
  "clock.set",
  "bios.await",
  "task.await",
  "switches.apply",
  "image.cache",
  "netboot.set",
  "netboot.set-instance",
  "netboot.clear",
  "system.cache",
  "medium.attach",
  "medium.detach",
  "agent.get-steps",
  "agent.write-image",
  "agent.install-bootloader",
  "agent.sync",
  "agent.collect-logs",
  "agent.rescue",
  "agent.lock-down",
];

/** The agent's own steps that a power cut does not harm. */
const REPEATABLE_ON_AGENT = /^(erase_\w+|burnin_\w+|delete_configuration|clean_uefi_nvram|inject_files)$/;

const reboot = v.object({ target: v.picklist(["reboot", "soft-reboot", "reset"]) });

const isInBand = (step: NodeStep) => step.name === "await-agent" || stepFor(step).inBand === true;
const isPower = (step: NodeStep | undefined, target: string) =>
  step?.name === "power" && step.target === target;
const servesInstance = (step: NodeStep) =>
  step.name === "netboot-instance" || (step.name === "media-plan" && !step.purpose);
const isHarmless = (step: NodeStep) => !("step" in step) || REPEATABLE_ON_AGENT.test(step.step);

function mayRepeat(work: NodeWork, step: NodeStep, { name, args }: Pending): boolean {
  if (name === "agent.run-step") return isHarmless(step);
  // A user's machine must not be rebooted twice. Within other work it runs only the ramdisk.
  if (work.kind === "power" && v.is(reboot, args)) return false;
  return REPEATABLE.includes(name) || "query" in commands[name];
}

/** What was written to the disk and not yet flushed, which the reboot may lose. */
function unflushed(done: NodeStep[], rest: NodeStep[]): NodeStep[] {
  const written = done.findLastIndex(({ name }) => name === "write-image");
  if (written < 0 || rest.some(({ name }) => name === "write-image")) return [];
  const since = done.slice(written).filter(isInBand);
  return since.some(({ name }) => name === "sync") ? [] : since.filter(({ name }) => name !== "await-agent");
}

/** The steps that replace the current one and all after it, or undefined if the work cannot safely go on. */
export function stepsAfterTakeover(
  world: World,
  work: NodeWork,
  pending: Pending | undefined,
): NodeStep[] | undefined {
  const [done, rest] = [work.steps.slice(0, work.at), work.steps.slice(work.at)];
  if (pending && rest[0] && !mayRepeat(work, rest[0], pending)) return undefined;
  const agentAt = rest.findIndex(isInBand);
  if (work.failure) return rest;
  // An instance that is on no disk must find its system at the new bridge.
  if (agentAt < 0) return [...done.filter(servesInstance), ...rest];

  const again = unflushed(done, rest);
  if (!again.every(isHarmless)) return undefined;
  const purpose = purposeOf(work);
  // A pause stays first, since the node's state goes with it.
  const pausedFor = rest.findIndex(({ name }) => name !== "hold" && name !== "wait");
  const [pauses, lead, onAgent] = [
    rest.slice(0, pausedFor),
    rest.slice(pausedFor, agentAt),
    rest.slice(agentAt),
  ];
  const prepare = [
    ...done.filter(({ name }) => name === "cache-image").slice(0, 1),
    ...bootOf(world.node).prepareRamdisk(world, purpose),
  ].filter(({ name }) => !lead.some((step) => step.name === name));

  // A machine that has yet to be switched off will boot from the new bridge anyway.
  if (lead.some((step) => isPower(step, "off"))) return [...pauses, ...prepare, ...lead, ...onAgent];
  return [
    ...pauses,
    ...prepare,
    ...(isPower(lead.at(-1), "on") || isPower(lead.at(-1), "reset") ? lead.slice(0, -1) : lead),
    ...rebootAgent(world, purpose),
    ...again,
    ...onAgent.slice(onAgent[0]?.name === "await-agent" ? 1 : 0),
  ];
}

/** What a node's row holds of its running work. A stored format: add to it, but change nothing in it. */

import type { BootDevice, BootStage, CommandArgs, Image } from "../../bridges/protocol/commands.ts";
import type { JsonObject } from "../../json.ts";
import type { Settings } from "../../settings/definition.ts";
import type { Work } from "../../work/plan.ts";
import type { BiosStep } from "../bios/steps.ts";
import type { MediaStep } from "../boot/media-steps.ts";
import type { BootStep } from "../boot/steps.ts";
import type { FirmwareStep } from "../firmware/steps.ts";
import type { InspectStep } from "../inspection/steps.ts";
import type { ManagementStep } from "../management/steps.ts";
import type { NetworkStep } from "../networking/steps.ts";
import type { RaidStep } from "../raid/steps.ts";
import type { AgentRaidStep } from "../ramdisk/raid-interface.ts";
import type { VendorStep } from "../vendor/steps.ts";

export type StepKind = "clean" | "deploy" | "service";

/** Why the agent is booted. Each has a network of its own. */
export type Purpose = "provisioning" | "cleaning" | "rescuing" | "servicing" | "inspection";

type Form =
  | { name: "cancel" }
  | { name: "verify" }
  | { name: "power"; target: CommandArgs<"power.set">["target"]; timeoutSeconds?: number | undefined }
  | { name: "boot-device"; device: BootDevice; persistent: boolean }
  | { name: "restart"; onlyIfOff?: true }
  | { name: "relative-power"; node: string; state: "power on" | "power off" }
  | { name: "child-step"; node: string; kind: StepKind }
  | { name: "load-runbook" }
  | { name: "mark-stranded"; stranded: boolean }
  | { name: "reuse-agent" }
  | { name: "forget-agent" }
  | { name: "await-agent" }
  | { name: "discover"; kind: StepKind; again?: true }
  | {
      name: "agent-step";
      kind: StepKind;
      interface: string;
      step: string;
      priority: number;
      abortable: boolean;
    }
  | { name: "write-image" }
  | { name: "install-bootloader" }
  | { name: "sync" }
  | { name: "lock-down" }
  | { name: "finalize-rescue" }
  | { name: "collect-logs" }
  | { name: "hold" }
  | { name: "wait"; seconds: number }
  | { name: "pretend"; interface: string; step: string }
  | { name: "pretend-power"; state: "power on" | "power off" }
  | AgentRaidStep
  | BiosStep
  | BootStep
  | FirmwareStep
  | InspectStep
  | ManagementStep
  | MediaStep
  | NetworkStep
  | RaidStep
  | VendorStep;

export type NodeStep = Form & {
  /** The named step that it is a part of: its place in `listed`. */
  of?: number | undefined;
  /** Whose arguments it takes: their place in `chosen`. */
  from?: number | undefined;
};

/** A named step, such as `bios.apply_configuration`. */
export interface ListedStep {
  /** As `clean_step` shows it, with its secrets masked. */
  shown: JsonObject;
  /** A restart within it leads back into the agent. */
  inRamdisk: boolean;
}

export type WorkKind =
  | "verify"
  | "adopt"
  | "clean"
  | "manual-clean"
  | "deploy"
  | "service"
  | "teardown"
  | "power"
  | "inspect"
  | "operation"
  | "restore"
  | "rescue"
  | "unrescue";

export interface NodeWork extends Work<WorkKind, NodeStep> {
  /** When the current step times out, on its bridge's clock. */
  deadline: number;
  /** Abort was asked for during a step that must not be interrupted. */
  abortAfterStep?: true;
  /** The node is in its failed state already, and only the clean-up is left. */
  aborted?: true;
  /** When the current step became so. The first release did not say. */
  enteredAt?: number;
  /** While the current step erases disks: the setting as it was when the step began. */
  erasure?: Settings["disk_erasure"] | undefined;
  listed?: ListedStep[];
  /** Sealed: the steps that a user chose, with their arguments. */
  chosen?: string | undefined;
  /** Of the agent's hardware managers, when it told its steps. */
  agentVersions?: JsonObject | undefined;
  /** How often a step was repeated because the agent restarted or changed. */
  setbacks?: number;
  /** The work is done for a parent or a child: the id of that node's step, and the node. */
  errand?: { id: string; from: string };
  /** For work of the kind `operation`: what it does, as in "change the boot mode". */
  operation?: string;
  /** What the image was verified against. A checksum file may change or expire before the write. */
  imageChecksum?: Image["checksum"];
  /** Sealed: the agent's token, if that is on its boot medium. */
  bootToken?: string | undefined;
  /** The furthest that the machine was seen to come, until its agent looks the node up. */
  bootStage?: BootStage | undefined;
}

/** The agent that is running on the machine, from its lookup until the machine is powered off. */
export interface AgentSession {
  /** Sealed. */
  token: string;
  /** Where the bridge saw the lookup come from. */
  peer: string | null;
  /** From its first heartbeat. */
  callback?: { url: string; ca?: string | undefined };
}

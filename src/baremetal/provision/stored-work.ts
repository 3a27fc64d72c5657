/** What a node's row holds of its running work. A stored format: add to it, but change nothing in it. */
import type { BootDevice, CommandArgs, Image } from "../../bridges/protocol/commands.ts";
import type { Work } from "../../work/plan.ts";

export type AgentStepKind = "clean" | "deploy";

export type NodeStep =
  | { name: "cancel" }
  | { name: "verify" }
  | { name: "power"; target: CommandArgs<"power.set">["target"]; timeoutSeconds?: number | undefined }
  | { name: "boot-device"; device: BootDevice; persistent: boolean }
  | { name: "cache-image" }
  | { name: "netboot-set" }
  | { name: "netboot-clear" }
  | { name: "await-agent" }
  | { name: "discover"; kind: AgentStepKind }
  | {
      name: "agent-step";
      kind: AgentStepKind;
      interface: string;
      step: string;
      priority: number;
      abortable: boolean;
    }
  | { name: "write-image" }
  | { name: "install-bootloader" }
  | { name: "sync" }
  | { name: "hold" }
  | { name: "wait"; seconds: number }
  | { name: "stall" }
  | { name: "pretend"; interface: string; step: string }
  | { name: "pretend-power"; state: "power on" | "power off" }
  | { name: "pretend-bios"; settings: { name: string; value: string | null }[] };

export type WorkKind =
  "verify" | "adopt" | "clean" | "manual-clean" | "deploy" | "service" | "teardown" | "power";

export interface NodeWork extends Work<WorkKind, NodeStep> {
  /** When the current step times out, on its bridge's clock. */
  deadline: number;
  /** Abort was asked for during a step that must not be interrupted. */
  abortAfterStep?: true;
  /** The node is in its failed state already, and only the clean-up is left. */
  aborted?: true;
  /** What the image was verified against. A checksum file may change or expire before the write. */
  imageChecksum?: Image["checksum"];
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

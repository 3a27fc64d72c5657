/** The commands that go to a machine's ramdisk agent. */
import * as v from "valibot";
import { bootMode } from "./bmc-commands.ts";
import { image } from "./boot-commands.ts";
import { mapOf } from "./map-schema.ts";

const document = mapOf(v.unknown());
const nothing = v.object({});

/** How to reach a running ramdisk agent, as its heartbeat told. */
const agent = v.object({ url: v.string(), token: v.string(), ca: v.optional(v.string()) });

/** The node and its ports, in the form that the agent's steps read. */
const machine = { agent, node: document, ports: v.array(document) };
const stepKind = v.picklist(["clean", "deploy", "service"]);

/** `unlisted` counts the disks that did not fit. */
const erased = v.object({
  disks: v.array(v.object({ name: v.string(), result: v.nullable(v.string()) })),
  unlisted: v.number(),
});
export type Erased = v.InferOutput<typeof erased>;

/**
 * All but listing and running steps, writing the image, the boot loader and sync. With it also come the
 * steps' arguments, versions, results and setbacks, and the kind `service`.
 */
export const AGENT_STEPS_FEATURE = "agent-steps";
/** POST `{archive}`, a .tar.gz in base64, with `/<node uuid>`. */
export const RAMDISK_LOGS_PATH = "/rackwire/v1/uplink/ramdisk-logs";
export const MAX_LOGS_CHARACTERS = 8 * 1024 * 1024;

/**
 * Why a command did not end, where it may be given again. Unless `reportsSetbacks` was set, each is a failure.
 * - `absent`: the agent was gone before it took the command.
 * - `restarted`: it went while the command ran.
 * - `changed`: its hardware managers are not those of `versions`, and it did nothing.
 */
const setback = v.picklist(["absent", "restarted", "changed"]);
const reportsSetbacks = v.optional(v.boolean());
const ending = v.object({ setback: v.optional(setback) });

export const agentCommands = {
  "agent.get-steps": {
    args: v.object({ ...machine, kind: stepKind }),
    result: v.object({
      steps: v.array(
        v.object({
          interface: v.string(),
          step: v.string(),
          priority: v.number(),
          rebootRequested: v.boolean(),
          abortable: v.boolean(),
          arguments: v.optional(v.array(v.object({ name: v.string(), required: v.boolean() }))),
        }),
      ),
      /** Of its hardware managers. */
      versions: v.optional(document),
    }),
  },
  /** Returns once the step has ended. */
  "agent.run-step": {
    args: v.object({
      ...machine,
      /** Absent once the agent is gone. The answer then tells how far the command had come. */
      agent: v.optional(agent),
      kind: stepKind,
      step: v.object({ interface: v.string(), step: v.string(), args: document }),
      versions: v.optional(document),
      /** The bridge puts the node's in its `instance_info`, where a custom agent looks for it. */
      configDrive: v.optional(v.boolean()),
      /** Texts to blank out of the agent's errors. */
      secrets: v.optional(v.array(v.string())),
      /** Only for a step whose result holds no secret. */
      wantsResult: v.optional(v.boolean()),
      /** For an erasure: what the agent says of each disk. An older bridge tells nothing. */
      wantsDisks: v.optional(v.boolean()),
      /** How long the agent may stay silent, as when the step restarts the machine. */
      patienceSeconds: v.optional(v.number()),
      reportsSetbacks,
    }),
    result: v.object({ ...ending.entries, result: v.optional(v.unknown()), erased: v.optional(erased) }),
  },
  /** With `configDrive`, the bridge fetches the node's from the control plane. */
  "agent.write-image": {
    args: v.object({ ...machine, image, configDrive: v.boolean(), reportsSetbacks }),
    result: ending,
  },
  "agent.install-bootloader": { args: v.object({ agent, bootMode, reportsSetbacks }), result: ending },
  /** Flushes the agent's disk caches. */
  "agent.sync": { args: v.object({ agent }), result: nothing },
  /** Whether the agent that has this token still answers. If not, a command that waits for it ends. */
  "agent.probe": { query: true, args: v.object({ agent }), result: v.object({ alive: v.boolean() }) },
  /** Posts them to `RAMDISK_LOGS_PATH`. */
  "agent.collect-logs": { args: v.object({ agent }), result: nothing },
  /** After each of these two, the agent answers no more. */
  "agent.rescue": { args: v.object({ agent, passwordHash: v.string() }), result: nothing },
  "agent.lock-down": { args: v.object({ agent }), result: nothing },
} as const;

export type AgentAccess = v.InferOutput<typeof agent>;
export type Setback = v.InferOutput<typeof setback>;

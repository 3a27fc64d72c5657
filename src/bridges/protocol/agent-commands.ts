/** The commands that go to a machine's ramdisk agent. */
import * as v from "valibot";
import { bootMode } from "./bmc-commands.ts";
import { image } from "./boot-commands.ts";

const document = v.record(v.string(), v.unknown());
const nothing = v.object({});

/** How to reach a running ramdisk agent, as its heartbeat told. */
const agent = v.object({ url: v.string(), token: v.string(), ca: v.optional(v.string()) });

/** The node and its ports, in the form that the agent's steps read. */
const machine = { agent, node: document, ports: v.array(document) };
const stepKind = v.picklist(["clean", "deploy"]);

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
        }),
      ),
    }),
  },
  /** Returns once the step has ended. */
  "agent.run-step": {
    args: v.object({
      ...machine,
      kind: stepKind,
      step: v.object({ interface: v.string(), step: v.string(), args: document }),
    }),
    result: nothing,
  },
  /** With `configDrive`, the bridge fetches the node's from the control plane. */
  "agent.write-image": { args: v.object({ ...machine, image, configDrive: v.boolean() }), result: nothing },
  "agent.install-bootloader": { args: v.object({ agent, bootMode }), result: nothing },
  /** Flushes the agent's disk caches. */
  "agent.sync": { args: v.object({ agent }), result: nothing },
} as const;

export type AgentAccess = v.InferOutput<typeof agent>;

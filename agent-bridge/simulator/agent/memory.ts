/** What a running agent knows. It is saved with the rack, so that it outlives the simulator's process. */
import * as v from "valibot";

const document = v.nullable(v.custom<object>((value) => typeof value === "object"));

const commandResult = v.object({
  id: v.string(),
  command_name: v.string(),
  command_status: v.picklist(["RUNNING", "SUCCEEDED", "FAILED", "CLEAN_VERSION_MISMATCH"]),
  command_error: document,
  command_result: document,
});

const command = v.object({ name: v.string(), params: v.unknown(), result: commandResult });

const identity = v.object({
  node: v.string(),
  token: v.optional(v.string()),
  tls: v.boolean(),
  heartbeatTimeout: v.number(),
});

export const agentMemory = v.object({
  kernelArguments: v.array(v.string()),
  /** From its boot medium. */
  networkData: v.optional(v.string()),
  /** The minor version that the API announced. */
  apiVersion: v.optional(v.number()),
  /** From its lookup. */
  identity: v.optional(identity),
  port: v.optional(v.number()),
  /** Whether a heartbeat has been accepted. */
  heard: v.optional(v.boolean()),
  commands: v.array(command),
  /** After a rescue or a lock-down it neither answers nor calls. */
  silent: v.optional(v.boolean()),
  /** The hash that a rescue set. */
  rescuePassword: v.optional(v.string()),
});

export type CommandResult = v.InferOutput<typeof commandResult>;
export type Identity = v.InferOutput<typeof identity>;
export type AgentMemory = v.InferOutput<typeof agentMemory>;

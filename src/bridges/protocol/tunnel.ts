/**
 * The messages on a bridge's WebSocket: one JSON document in each text frame.
 *
 * The bridge says hello, is welcomed, and then answers each command with one result. Both ends skip
 * message types and fields that they do not know, so that either can be the newer one.
 */
import * as v from "valibot";
import { streamAck, streamClose, streamData, streamOpen, streamReady } from "./streams.ts";

export const PROTOCOL_VERSION = 1;

/** Bare text frames, which the platform answers without waking the Bridge object. */
export const PING = "ping";
export const PONG = "pong";
export const PING_INTERVAL_MS = 10_000;
/** Either end gives up on a connection that has been silent for this long. */
export const SILENCE_LIMIT_MS = 35_000;

export const CloseCode = { replaced: 4001, revoked: 4002, unsupported: 4003, silent: 4004 } as const;

/** In `hello`: the bridge understands a BMC's `credential`. */
export const CREDENTIALS_FEATURE = "credentials";

/** Every release knows these. A bridge with no boot server refuses the second, which is as good. */
export const FENCING_COMMANDS = ["commands.cancel", "netboot.clear"] as const;

export const hello = v.object({
  type: v.literal("hello"),
  protocol: v.pipe(v.number(), v.integer()),
  /** The bridge's release. */
  software: v.pipe(v.string(), v.maxLength(64)),
  hardwareTypes: v.pipe(v.array(v.pipe(v.string(), v.maxLength(64))), v.maxLength(64)),
  /** Present if the bridge can boot machines from the network. */
  netboot: v.optional(
    v.object({
      defaultRamdisk: v.boolean(),
      /** Its boot server, which the other bridges of its group ask what a machine boots. */
      url: v.optional(v.pipe(v.string(), v.maxLength(512))),
    }),
  ),
  /** What else it can do, by its release and its config. The first release sent none. */
  features: v.optional(v.pipe(v.array(v.pipe(v.string(), v.maxLength(64))), v.maxLength(64))),
});

export const welcome = v.object({
  type: v.literal("welcome"),
  protocol: v.number(),
  name: v.string(),
  conductorGroup: v.string(),
});

/** OpenStack's form of a request id. */
export const REQUEST_ID = /^req-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** It goes into headers and logs, so any other form is dropped, and the command runs without it. */
const requestId = v.fallback(v.optional(v.pipe(v.string(), v.regex(REQUEST_ID))), undefined);

export const command = v.object({
  type: v.literal("command"),
  /** A repeated id gets the first outcome, or joins the run that is under way. */
  id: v.string(),
  node: v.pipe(v.string(), v.uuid()),
  name: v.string(),
  args: v.unknown(),
  /** After this long the bridge answers `running`, and later posts a `finished` report. */
  waitMs: v.number(),
  /** Of the request that it is for, and the id that its client sent. Older control planes send neither. */
  requestId,
  globalRequestId: requestId,
});

/**
 * - `refused`: the allow-list or the config forbids it, or an argument is wrong.
 * - `denied`: the device rejected the credentials.
 * - `unreachable`: the device or the image source did not answer.
 * - `failed`: anything else.
 */
export const FAILURE_KINDS = ["refused", "denied", "unreachable", "failed"] as const;

export const outcome = v.variant("status", [
  v.object({ status: v.literal("done"), value: v.unknown() }),
  v.object({
    status: v.literal("failed"),
    kind: v.fallback(v.picklist(FAILURE_KINDS), "failed"),
    /** For the operator: the cause, and what to check. */
    message: v.string(),
  }),
  v.object({ status: v.literal("running") }),
]);

export const result = v.object({ type: v.literal("result"), id: v.string(), outcome });

/** The change log has grown. Only a hint to read it now: a bridge that follows it also polls. */
export const changed = v.object({ type: v.literal("changed") });

const eitherWay = [streamData, streamAck, streamClose] as const;

export const fromBridge = v.variant("type", [hello, result, streamReady, ...eitherWay]);
export const toBridge = v.variant("type", [welcome, command, changed, streamOpen, ...eitherWay]);

export type Hello = v.InferOutput<typeof hello>;
export type Welcome = v.InferOutput<typeof welcome>;
export type Command = v.InferOutput<typeof command>;
export type Outcome = v.InferOutput<typeof outcome>;
export type FailureKind = (typeof FAILURE_KINDS)[number];

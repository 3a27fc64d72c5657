/**
 * Byte streams, such as consoles, between a user's WebSocket and something that a bridge can reach.
 * Their frames share the tunnel with commands, and they end when the tunnel does.
 */
import * as v from "valibot";
import { bmc } from "./bmc-commands.ts";
import { guestConsole } from "./guests.ts";

/** What a stream can lead to, with its arguments. A bridge names those that it has among its features. */
export const streamKinds = {
  "serial-over-lan": v.object({ node: v.string(), bmc }),
  "guest-console": guestConsole,
} as const;

export type StreamKind = keyof typeof streamKinds;
export type StreamArgs<Kind extends StreamKind> = v.InferOutput<(typeof streamKinds)[Kind]>;

/** A sender stops once this many of its bytes are unacknowledged. */
export const STREAM_WINDOW_BYTES = 64 * 1024;
/** The most that a client may have sent and not had acknowledged. Beyond it, its stream is closed. */
export const STREAM_BACKLOG_BYTES = 1024 * 1024;

const id = v.string();
const bytes = v.pipe(v.number(), v.integer(), v.minValue(0));

export const streamOpen = v.object({
  type: v.literal("stream.open"),
  id,
  kind: v.string(),
  args: v.unknown(),
  /** A client that sends no acknowledgements gets one window a second. */
  acknowledges: v.boolean(),
});
export const streamReady = v.object({ type: v.literal("stream.ready"), id });
export const streamData = v.object({ type: v.literal("stream.data"), id, base64: v.string() });
export const streamAck = v.object({ type: v.literal("stream.ack"), id, bytes });
export const streamClose = v.object({ type: v.literal("stream.close"), id, reason: v.string() });

type Frame<Schema extends v.GenericSchema> = v.InferOutput<Schema>;
type EitherWay = Frame<typeof streamData> | Frame<typeof streamAck> | Frame<typeof streamClose>;
export type StreamFrameToBridge = Frame<typeof streamOpen> | EitherWay;
export type StreamFrameFromBridge = Frame<typeof streamReady> | EitherWay;

/** On a user's WebSocket with this subprotocol, binary frames are the stream, and text frames are `control`. */
export const STREAM_SUBPROTOCOL = "rackwire.stream.v1";

export const control = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("type", [
    v.object({ type: v.literal("ready") }),
    v.object({ type: v.literal("ack"), bytes }),
    /** The whole reason, of which a close frame holds only the start. */
    v.object({ type: v.literal("close"), reason: v.string() }),
  ]),
);

export type Control = v.InferOutput<typeof control>;

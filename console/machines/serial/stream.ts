/** A byte stream to a console, over a WebSocket with flow control in both directions. */
import * as v from "valibot";
import {
  type Control,
  control,
  STREAM_SUBPROTOCOL,
  STREAM_WINDOW_BYTES,
} from "../../../src/bridges/protocol/streams.ts";
import { api } from "../../api/client.ts";
import { hasStatus } from "../../api/errors.ts";
import { onThisOrigin } from "../../api/send.ts";
import { socketProtocols } from "../../session/store.ts";

const UPGRADE_REQUIRED = 426;
/** Proxies close a quiet connection, and a page cannot send pings. */
const KEEP_ALIVE_MS = 20_000;

interface Listener {
  onReady(): void;
  /** The far end sends more only once `taken` has been called. */
  onData(data: Uint8Array, taken: () => void): void;
  onEnd(reason: string): void;
}

/** Resolves with a function that writes to the stream, which lasts until `signal` aborts. */
export async function openStream(path: string, listener: Listener, signal: AbortSignal) {
  // Asked plainly first, since a browser does not say why an upgrade was refused.
  await api.get(path, { signal }).catch((error) => {
    if (!hasStatus(error, UPGRADE_REQUIRED)) throw error;
  });
  signal.throwIfAborted();
  const socket = new WebSocket(onThisOrigin(path).replace(/^http/, "ws"), [
    STREAM_SUBPROTOCOL,
    ...socketProtocols(),
  ]);
  socket.binaryType = "arraybuffer";
  const tell = (message: Control) =>
    socket.readyState === socket.OPEN && socket.send(JSON.stringify(message));
  const keepAlive = setInterval(() => tell({ type: "ack", bytes: 0 }), KEEP_ALIVE_MS);
  let reason = "The connection to Rackwire was lost.";
  let room = 0;
  const unsent: Uint8Array<ArrayBuffer>[] = [];

  /** A long paste waits here: the server drops a client that gets too far ahead. */
  function flush() {
    for (let data = unsent[0]; data && room > 0 && socket.readyState === socket.OPEN; data = unsent[0]) {
      socket.send(data.subarray(0, room));
      if (data.length > room) unsent[0] = data.subarray(room);
      else unsent.shift();
      room -= Math.min(room, data.length);
    }
  }

  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer)
      return listener.onData(new Uint8Array(data), () => tell({ type: "ack", bytes: data.byteLength }));
    const { success, output: message } = v.safeParse(control, data);
    if (!success) return;
    if (message.type === "close") reason = message.reason;
    else room += message.type === "ack" ? message.bytes : STREAM_WINDOW_BYTES;
    if (message.type === "ready") listener.onReady();
    flush();
  };
  socket.onclose = () => {
    clearInterval(keepAlive);
    if (!signal.aborted) listener.onEnd(reason);
  };
  signal.addEventListener("abort", () => socket.close(1000));

  return (data: Uint8Array<ArrayBuffer>) => {
    unsent.push(data);
    flush();
  };
}

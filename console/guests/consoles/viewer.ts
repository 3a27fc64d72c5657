/** noVNC on a console stream. It expects a bare WebSocket, and the stream has flow control and reasons. */
import RFB, { type Channel } from "@novnc/novnc";
import { openStream } from "../../machines/serial/stream.ts";

const NORMAL_CLOSURE = 1000;

/** It draws in `target` until the stream ends, or `signal` aborts. */
export async function openViewer(
  target: HTMLElement,
  path: string,
  onEnd: (reason: string) => void,
  signal: AbortSignal,
): Promise<RFB> {
  const write = await openStream(
    path,
    {
      onReady() {},
      onData(data, taken) {
        channel.onmessage?.({ data: data.buffer });
        taken();
      },
      onEnd,
    },
    signal,
  );
  signal.throwIfAborted();
  const channel: Channel = {
    binaryType: "arraybuffer",
    protocol: "",
    // Writes wait in the stream until it is ready.
    readyState: "open",
    onopen: null,
    onerror: null,
    onmessage: null,
    onclose: null,
    // noVNC reuses its buffer.
    send: (data) => write(data.slice()),
    close: () => onEnd("The viewer could not follow what the guest's screen sent."),
  };
  signal.addEventListener("abort", () => {
    channel.readyState = "closed";
    channel.onclose?.({ code: NORMAL_CLOSURE });
  });
  const viewer = new RFB(target, channel);
  viewer.scaleViewport = true;
  viewer.background = "transparent";
  return viewer;
}

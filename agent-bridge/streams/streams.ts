/** The byte streams of one tunnel connection. Each side reads only as fast as the other takes. */
import type { Duplex } from "node:stream";
import * as v from "valibot";
import {
  STREAM_WINDOW_BYTES,
  type StreamArgs,
  type StreamFrameFromBridge,
  type StreamFrameToBridge,
  type StreamKind,
  streamKinds,
} from "../../src/bridges/protocol/streams.ts";
import { pause } from "../back-off.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure } from "../handler.ts";

/** Each connects to a device, and lets go of it when the signal is aborted. A `CommandFailure` tells the user why not. */
export type StreamSources = {
  [Kind in StreamKind]: (args: StreamArgs<Kind>, signal: AbortSignal) => Promise<Duplex>;
};

type Opening = Extract<StreamFrameToBridge, { type: "stream.open" }>;

interface Stream {
  closing: AbortController;
  device: Promise<Duplex>;
  unacknowledged: number;
  onRoom?: () => void;
}

const isKind = (kind: string): kind is StreamKind => Object.hasOwn(streamKinds, kind);

export function reasonOf(error: unknown): string {
  return error instanceof CommandFailure ? error.message : `The stream broke (${errorCode(error)}).`;
}

export class Streams {
  readonly #sources: Partial<StreamSources>;
  readonly #send: (frame: StreamFrameFromBridge) => void;
  readonly #open = new Map<string, Stream>();

  constructor(sources: Partial<StreamSources>, send: (frame: StreamFrameFromBridge) => void) {
    this.#sources = sources;
    this.#send = send;
  }

  receive(frame: StreamFrameToBridge): void {
    const stream = this.#open.get(frame.id);
    if (frame.type === "stream.open") void this.#serve(frame);
    else if (frame.type === "stream.close") stream?.closing.abort();
    else if (frame.type === "stream.data") this.#write(frame.id, Buffer.from(frame.base64, "base64"));
    else if (stream) {
      stream.unacknowledged = Math.max(0, stream.unacknowledged - frame.bytes);
      if (stream.unacknowledged < STREAM_WINDOW_BYTES) stream.onRoom?.();
    }
  }

  closeAll(): void {
    for (const { closing } of this.#open.values()) closing.abort();
  }

  #write(id: string, data: Buffer): void {
    const acknowledge = () => this.#send({ type: "stream.ack", id, bytes: data.length });
    this.#open.get(id)?.device.then(
      (device) => device.write(data, acknowledge),
      () => {},
    );
  }

  async #connect({ kind, args }: Opening, signal: AbortSignal): Promise<Duplex> {
    const source = isKind(kind) && this.#sources[kind];
    const parsed = isKind(kind) ? v.safeParse(streamKinds[kind], args) : undefined;
    // The kind picked both the schema and the source, which the compiler cannot follow.
    if (source && parsed?.success) return source(parsed.output as never, signal);
    throw new CommandFailure("refused", `This bridge cannot open ${kind}. Check its release and its config.`);
  }

  async #serve(opening: Opening): Promise<void> {
    const { id } = opening;
    const closing = new AbortController();
    const stream: Stream = { closing, device: this.#connect(opening, closing.signal), unacknowledged: 0 };
    closing.signal.addEventListener("abort", () => stream.onRoom?.());
    this.#open.set(id, stream);
    const reason = await this.#pump(opening, stream).then(() => "The other end closed the stream.", reasonOf);
    this.#open.delete(id);
    if (!closing.signal.aborted) this.#send({ type: "stream.close", id, reason });
    closing.abort();
  }

  async #pump({ id, acknowledges }: Opening, stream: Stream): Promise<void> {
    const { signal } = stream.closing;
    const device = await stream.device;
    this.#send({ type: "stream.ready", id });
    for await (const chunk of device) {
      if (signal.aborted) return;
      this.#send({ type: "stream.data", id, base64: chunk.toString("base64") });
      stream.unacknowledged += chunk.length;
      if (stream.unacknowledged < STREAM_WINDOW_BYTES) continue;
      if (acknowledges) await new Promise<void>((resolve) => Object.assign(stream, { onRoom: resolve }));
      else await pause(1000, signal).then(() => Object.assign(stream, { unacknowledged: 0 }));
    }
  }
}

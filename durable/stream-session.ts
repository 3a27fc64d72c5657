/** One user's WebSocket, joined to a stream in a bridge's tunnel. It lives in memory, and ends with its object. */
import * as v from "valibot";
import {
  type Control,
  control,
  STREAM_BACKLOG_BYTES,
  STREAM_WINDOW_BYTES,
  type StreamFrameFromBridge,
  type StreamFrameToBridge,
} from "../src/bridges/protocol/streams.ts";
import type { StreamOrder } from "../src/bridges/streams.ts";
import { fromBase64, toBase64 } from "../src/secrets/bytes.ts";
import { sleep } from "../src/time.ts";

const RECHECK_MS = 3000;
/** A passing fault of the platform ends no session, but one that cannot be checked does not go on for ever. */
const MOST_UNCHECKED = 5;
/** What a frame costs the bridge besides its bytes, or a flood of tiny ones would fill its memory. */
const FRAME_BYTES = 256;
const MAX_CLOSE_REASON = 120;

interface Parts {
  client: WebSocket;
  /** Whether the client speaks the subprotocol, with its acknowledgements. */
  controlled: boolean;
  toBridge(frame: StreamFrameToBridge): void;
  /** Why the user may not go on, if so. Throws if that cannot be told. */
  recheck(): Promise<string | undefined>;
  onClosed(reason: string): void;
}

export class StreamSession {
  readonly id = crypto.randomUUID();
  readonly #parts: Parts;
  #backlog = 0;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  start({ kind, args }: StreamOrder): void {
    const { client, controlled, toBridge } = this.#parts;
    client.binaryType = "arraybuffer";
    client.accept();
    client.addEventListener("message", ({ data }) => this.#fromClient(data));
    client.addEventListener("close", () => this.close("The client left."));
    client.addEventListener("error", () => this.close("The client's connection broke."));
    toBridge({ type: "stream.open", id: this.id, kind, args, acknowledges: controlled });
    void this.#keepChecking();
  }

  fromBridge(frame: StreamFrameFromBridge): void {
    try {
      if (frame.type === "stream.data") this.#parts.client.send(fromBase64(frame.base64));
      else if (frame.type === "stream.ready") this.#tell({ type: "ready" });
      else if (frame.type === "stream.close") this.close(frame.reason);
      else {
        this.#backlog -= frame.bytes + FRAME_BYTES;
        this.#tell({ type: "ack", bytes: frame.bytes });
      }
    } catch {
      this.close("The client's connection broke.");
    }
  }

  close(reason: string): void {
    if (this.#closed) return;
    this.#closed = true;
    const { client, toBridge, onClosed } = this.#parts;
    toBridge({ type: "stream.close", id: this.id, reason });
    onClosed(reason);
    try {
      this.#tell({ type: "close", reason });
      client.close(1000, reason.replace(/[^ -~]/g, "?").slice(0, MAX_CLOSE_REASON));
    } catch {
      // The client closed it first.
    }
  }

  #tell(message: Control): void {
    if (this.#parts.controlled) this.#parts.client.send(JSON.stringify(message));
  }

  #fromClient(data: string | ArrayBuffer): void {
    const { controlled, toBridge } = this.#parts;
    const { id } = this;
    if (this.#closed) return;
    if (controlled && typeof data === "string") {
      const { success, output } = v.safeParse(control, data);
      if (success && output.type === "ack") toBridge({ type: "stream.ack", id, bytes: output.bytes });
      return;
    }
    const bytes = typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data);
    // In pieces, so that no frame is too large for the tunnel.
    for (let at = 0; at < bytes.length && !this.#closed; at += STREAM_WINDOW_BYTES) {
      const piece = bytes.subarray(at, at + STREAM_WINDOW_BYTES);
      this.#backlog += piece.length + FRAME_BYTES;
      if (this.#backlog > STREAM_BACKLOG_BYTES)
        this.close("The client sent faster than the other end reads.");
      else toBridge({ type: "stream.data", id, base64: toBase64(piece) });
    }
  }

  async #keepChecking(): Promise<void> {
    for (let unchecked = 0; unchecked < MOST_UNCHECKED; ) {
      await sleep(RECHECK_MS);
      if (this.#closed) return;
      try {
        const refusal = await this.#parts.recheck();
        if (refusal) return this.close(refusal);
        unchecked = 0;
      } catch {
        unchecked++;
      }
    }
    this.close("The control plane cannot check that this session is still allowed. Open it again.");
  }
}

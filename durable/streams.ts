/** The streams of one bridge. A user's credentials are kept only here, in memory, to check them again. */
import { apis } from "../src/apis.ts";
import {
  STREAM_SUBPROTOCOL,
  type StreamFrameFromBridge,
  type StreamFrameToBridge,
} from "../src/bridges/protocol/streams.ts";
import { STREAM_HEADER, type StreamOrder, UPGRADE_REQUIRED } from "../src/bridges/streams.ts";
import { createContext } from "../src/context.ts";
import { change } from "../src/db/change.ts";
import type { Env } from "../src/env.ts";
import { createApp } from "../src/http/app.ts";
import { isBackedUp, write } from "./outflow.ts";
import { StreamSession } from "./stream-session.ts";

const MOST_STREAMS = 256;
const BACKED_UP = "The bridge is not keeping up with what it is sent. Try again.";
const REFUSALS: Record<number, string> = {
  401: "The credentials have expired or been revoked.",
  403: "Policy no longer allows this session.",
  404: "What this session was opened on is gone, or no longer visible.",
};

export class Streams {
  readonly #ctx: DurableObjectState;
  readonly #env: Env;
  readonly #sessions = new Map<string, StreamSession>();
  #app: ReturnType<typeof createApp> | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    this.#ctx = ctx;
    this.#env = env;
  }

  /** Takes a request from `openStream`. A browser cannot read a refused upgrade, so a failure is told as a close. */
  open(request: Request, tunnel: WebSocket | undefined): Response {
    const order: StreamOrder = JSON.parse(decodeURIComponent(request.headers.get(STREAM_HEADER) ?? ""));
    const offered = request.headers.get("Sec-WebSocket-Protocol")?.split(/\s*,\s*/) ?? [];
    const controlled = offered.includes(STREAM_SUBPROTOCOL);
    const headers = new Headers(request.headers);
    for (const name of ["Upgrade", "Connection", STREAM_HEADER]) headers.delete(name);
    const { 0: theirs, 1: client } = new WebSocketPair();
    const usable = tunnel && !isBackedUp(tunnel) ? tunnel : undefined;
    const session: StreamSession = new StreamSession({
      client,
      controlled,
      toBridge: (frame) => {
        if (usable && frame.type !== "stream.close" && isBackedUp(usable)) session.close(BACKED_UP);
        else sendIfOpen(usable, frame);
      },
      recheck: () => this.#recheck(new Request(request.url, { headers })),
      onClosed: (reason) => {
        this.#sessions.delete(session.id);
        this.#logClose(order, reason);
      },
    });
    this.#sessions.set(session.id, session);
    session.start(order);
    if (!usable) session.close(tunnel ? BACKED_UP : "The bridge is not connected. Try again.");
    if (this.#sessions.size > MOST_STREAMS)
      session.close(`The bridge has ${MOST_STREAMS} streams open already.`);
    const chosen = controlled ? STREAM_SUBPROTOCOL : offered.find((name) => name === "binary");
    return new Response(null, {
      status: 101,
      webSocket: theirs,
      headers: chosen ? { "Sec-WebSocket-Protocol": chosen } : {},
    });
  }

  fromBridge(frame: StreamFrameFromBridge): void {
    this.#sessions.get(frame.id)?.fromBridge(frame);
  }

  closeAll(): void {
    for (const session of this.#sessions.values()) session.close("The bridge's connection was lost.");
  }

  async #recheck(request: Request): Promise<string | undefined> {
    this.#app ??= createApp(apis);
    const { status } = await this.#app.probe(request, this.#env, this.#ctx);
    if (status >= 500 || status === 429) throw new Error(`The check answered ${status}`);
    return status === UPGRADE_REQUIRED ? undefined : (REFUSALS[status] ?? "The console has been disabled.");
  }

  #logClose({ entry, origin }: StreamOrder, reason: string): void {
    const context = createContext(this.#env, this.#ctx, origin);
    const entries = [{ ...entry, type: `${entry.type}.close`, payload: { ...entry.payload, reason } }];
    context.defer(change(context, async () => ({ writes: [], entries, result: undefined })));
  }
}

function sendIfOpen(tunnel: WebSocket | undefined, frame: StreamFrameToBridge): void {
  try {
    if (tunnel) write(tunnel, JSON.stringify(frame));
  } catch {
    // Its close event ends every session.
  }
}

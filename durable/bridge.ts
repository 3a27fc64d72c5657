/** Holds one bridge's WebSocket, and through it sends commands and joins users to streams. */
import { DurableObject } from "cloudflare:workers";
import * as v from "valibot";
import { enforceFences } from "../src/bridges/fencing.ts";
import { recordArrival, recordDeparture } from "../src/bridges/presence.ts";
import {
  CloseCode,
  fromBridge,
  type Hello,
  PING,
  PONG,
  PROTOCOL_VERSION,
  SILENCE_LIMIT_MS,
  type Welcome,
} from "../src/bridges/protocol/tunnel.ts";
import { bridgeByUuid } from "../src/bridges/store.ts";
import { STREAM_HEADER } from "../src/bridges/streams.ts";
import { CREDENTIAL_HEADER } from "../src/bridges/tunnel.ts";
import { createContext } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { Backlog } from "../src/overload/backlog.ts";
import { Deliveries } from "./deliveries.ts";
import { Mutex } from "./mutex.ts";
import { isBackedUp, noteAnswer, write } from "./outflow.ts";
import { Streams } from "./streams.ts";

/** Kept on the socket, where it outlives hibernation. */
interface Session {
  uuid: string;
  tokenHash: string;
  openedAt: number;
  state: "greeting" | "current" | "closed";
}

/** Kept in storage. Losing it only makes one absence look shorter than it was. */
interface Sighting {
  uuid: string;
  at: number;
}

const REVIEW_INTERVAL_MS = 20_000;
const FENCE_WAIT_MS = 10_000;
const FENCES_HELD = "fences held";

const BUSY = JSON.stringify({ status: "busy" });

const sessionOf = (socket: WebSocket): Session => socket.deserializeAttachment();

function parseFrame(frame: string | ArrayBuffer) {
  try {
    return v.parse(fromBridge, JSON.parse(String(frame)));
  } catch {
    return undefined;
  }
}

export class BridgeObject extends DurableObject<Env> {
  readonly #presence = new Mutex();
  readonly #deliveries = new Deliveries();
  readonly #streams = new Streams(this.ctx, this.env);
  readonly #backlog = new Backlog("this bridge");
  #fenced = Promise.resolve();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG));
  }

  /** Takes a connection that the Worker has checked: a user's stream, or the bridge's own. */
  override async fetch(request: Request): Promise<Response> {
    if (request.headers.has(STREAM_HEADER)) return this.#streams.open(request, this.#current());
    const [uuid = "", tokenHash = ""] = (request.headers.get(CREDENTIAL_HEADER) ?? "").split(" ");
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    server.serializeAttachment({
      uuid,
      tokenHash,
      openedAt: Date.now(),
      state: "greeting",
    } satisfies Session);
    return new Response(null, { status: 101, webSocket: client });
  }

  /** Sends a command, and returns its `Delivery` as JSON. */
  async deliver(uuid: string, id: string, frame: string, waitMs: number): Promise<string> {
    if (this.#backlog.isFull) return BUSY;
    return this.#backlog.run(frame, () => this.#deliver(uuid, id, frame, waitMs));
  }

  async #deliver(uuid: string, id: string, frame: string, waitMs: number): Promise<string> {
    // The record shows a bridge as connected a moment before its greeting ends.
    const socket = this.#current() ?? (await this.review(uuid).then(() => this.#current()));
    if (!socket) return JSON.stringify({ status: "away" });
    await this.#fenced;
    // So that they go before the first command after `rackwire resume`.
    if (this.ctx.storage.kv.get(FENCES_HELD)) this.fence(uuid);
    await this.#fenced;
    if (isBackedUp(socket)) return BUSY;
    return JSON.stringify(await this.#deliveries.send(socket, id, frame, waitMs));
  }

  /** Has the bridge, if it is there, give up the work that it has lost. Other commands wait for that. */
  fence(uuid: string): void {
    const socket = this.#current();
    if (!socket) return;
    const send = async (node: string, name: string) => {
      const id = crypto.randomUUID();
      const frame = JSON.stringify({ type: "command", id, node, name, args: {}, waitMs: FENCE_WAIT_MS });
      return (await this.#deliveries.send(socket, id, frame, FENCE_WAIT_MS)).status !== "away";
    };
    this.#fenced = this.#fenced
      .then(() => enforceFences(createContext(this.env, this.ctx), uuid, send))
      .then(
        (held) =>
          void (held ? this.ctx.storage.kv.put(FENCES_HELD, true) : this.ctx.storage.kv.delete(FENCES_HELD)),
      )
      // A fence that stayed in the record would later cancel work that is rightly the bridge's.
      .catch(() => this.#drop(socket, 1011, "try again"));
    this.ctx.waitUntil(this.#fenced);
  }

  /** Tells the bridge, if it is there, that the change log has grown. */
  announceChange(): void {
    const socket = this.#current();
    if (socket && !isBackedUp(socket)) write(socket, JSON.stringify({ type: "changed" }));
  }

  /** Has the bridge dial again at once, since its token now stands for another record. */
  redial(): void {
    for (const socket of this.ctx.getWebSockets()) this.#drop(socket, 1012, "restored");
  }

  /** Drops sockets that are silent or no longer entitled, and brings the record in line. True if connected. */
  review(uuid: string): Promise<boolean> {
    return this.#presence.run(async () => {
      const context = createContext(this.env, this.ctx);
      const bridge = await context.db.get(bridgeByUuid(uuid));
      const current = this.#current();
      if (current) await this.#sight(uuid, this.#lastHeard(current));
      for (const socket of this.ctx.getWebSockets()) {
        if (sessionOf(socket).tokenHash !== bridge?.token_hash)
          this.#drop(socket, CloseCode.revoked, "revoked");
        else if (Date.now() - this.#lastHeard(socket) > SILENCE_LIMIT_MS)
          this.#drop(socket, CloseCode.silent, "silent");
      }
      if (this.#current()) return true;
      if (bridge?.connected) await recordDeparture(context, uuid, (await this.#sighting())?.at ?? Date.now());
      return false;
    });
  }

  override async alarm(): Promise<void> {
    const sighting = await this.#sighting();
    if (sighting) await this.review(sighting.uuid);
  }

  override async webSocketMessage(socket: WebSocket, frame: string | ArrayBuffer): Promise<void> {
    const message = parseFrame(frame);
    const { state } = sessionOf(socket);
    if (message?.type === "hello" && state === "greeting")
      await this.#presence.run(() => this.#greet(socket, message));
    // A replaced connection is fenced off: nothing that it still says counts.
    if (!message || message.type === "hello" || state !== "current") return;
    if (message.type !== "result") return this.#streams.fromBridge(message);
    noteAnswer(socket, message.id);
    this.#deliveries.settle(message.id, message.outcome);
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    const { uuid, state } = sessionOf(socket);
    this.#drop(socket, 1000, "closed");
    if (state === "current") await this.#sight(uuid, Date.now());
    await this.review(uuid);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  async #greet(socket: WebSocket, hello: Hello): Promise<void> {
    if (hello.protocol < 1) return this.#drop(socket, CloseCode.unsupported, "unsupported protocol");
    const session = sessionOf(socket);
    const previous = this.#current();
    const lastSeen = previous ? this.#lastHeard(previous) : (await this.#sighting())?.at;
    await this.ctx.storage.setAlarm(Date.now() + REVIEW_INTERVAL_MS);
    const bridge = await recordArrival(createContext(this.env, this.ctx), session, hello, lastSeen).catch(
      (error) => {
        this.#drop(socket, 1011, "try again");
        throw error;
      },
    );
    if (!bridge) return this.#drop(socket, CloseCode.revoked, "revoked");
    await this.#sight(session.uuid, Date.now());
    if (previous) this.#drop(previous, CloseCode.replaced, "replaced");
    if (sessionOf(socket).state !== "greeting") return;
    socket.serializeAttachment({ ...session, state: "current" } satisfies Session);
    const welcome: Welcome = {
      type: "welcome",
      protocol: Math.min(hello.protocol, PROTOCOL_VERSION),
      name: bridge.name,
      conductorGroup: bridge.conductor_group,
    };
    socket.send(JSON.stringify(welcome));
    this.fence(session.uuid);
  }

  #current(): WebSocket | undefined {
    return this.ctx.getWebSockets().find((socket) => sessionOf(socket).state === "current");
  }

  #lastHeard(socket: WebSocket): number {
    return this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? sessionOf(socket).openedAt;
  }

  #sighting(): Promise<Sighting | undefined> {
    return this.ctx.storage.get<Sighting>("sighting");
  }

  /** Notes that the bridge was there, and looks again later. */
  async #sight(uuid: string, at: number): Promise<void> {
    await this.ctx.storage.put<Sighting>("sighting", { uuid, at });
    await this.ctx.storage.setAlarm(Date.now() + REVIEW_INTERVAL_MS);
  }

  #drop(socket: WebSocket, code: number, reason: string): void {
    const session = sessionOf(socket);
    if (session.state === "current") {
      this.#deliveries.abandonAll();
      this.#streams.closeAll();
    }
    try {
      socket.serializeAttachment({ ...session, state: "closed" } satisfies Session);
      socket.close(code, reason);
    } catch {
      // The other end closed it first.
    }
  }
}

/** Holds one bridge's WebSocket, and matches results to the commands that wait for them. It calls no object. */
import { DurableObject } from "cloudflare:workers";
import * as v from "valibot";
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
import { CREDENTIAL_HEADER, type Delivery } from "../src/bridges/tunnel.ts";
import { createContext } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { Mutex } from "./mutex.ts";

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
const TRANSIT_ALLOWANCE_MS = 5000;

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
  readonly #waiting = new Set<{ id: string; resolve(delivery: Delivery<unknown>): void }>();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG));
  }

  /** Takes a connection whose credential the Worker has checked. */
  override async fetch(request: Request): Promise<Response> {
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
    // The record shows a bridge as connected a moment before its greeting ends.
    const socket = this.#current() ?? (await this.review(uuid).then(() => this.#current()));
    if (!socket) return JSON.stringify({ status: "away" });
    const delivery = await new Promise<Delivery<unknown>>((resolve) => {
      const waiter = {
        id,
        resolve: (outcome: Delivery<unknown>) => {
          clearTimeout(timer);
          this.#waiting.delete(waiter);
          resolve(outcome);
        },
      };
      const timer = setTimeout(() => waiter.resolve({ status: "running" }), waitMs + TRANSIT_ALLOWANCE_MS);
      this.#waiting.add(waiter);
      try {
        socket.send(frame);
      } catch {
        waiter.resolve({ status: "away" });
      }
    });
    return JSON.stringify(delivery);
  }

  /** Tells the bridge, if it is there, that the change log has grown. */
  announceChange(): void {
    this.#current()?.send(JSON.stringify({ type: "changed" }));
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
    if (message?.type === "result" && state === "current") {
      for (const waiter of this.#waiting) if (waiter.id === message.id) waiter.resolve(message.outcome);
    }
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
    if (session.state === "current") for (const waiter of this.#waiting) waiter.resolve({ status: "away" });
    try {
      socket.serializeAttachment({ ...session, state: "closed" } satisfies Session);
      socket.close(code, reason);
    } catch {
      // The other end closed it first.
    }
  }
}

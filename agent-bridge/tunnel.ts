/** The WebSocket that the bridge dials, and keeps dialling, to receive commands. */
import type { IncomingMessage } from "node:http";
import * as v from "valibot";
import { WebSocket } from "ws";
import { retryAfterMs } from "../src/bridges/protocol/retry-after.ts";
import {
  CloseCode,
  type Command,
  type Hello,
  type Outcome,
  PING,
  PING_INTERVAL_MS,
  SILENCE_LIMIT_MS,
  toBridge,
} from "../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../src/bridges/protocol/uplink.ts";
import { delayAfter, pause, RECONNECT } from "./back-off.ts";
import { readTextFile } from "./config-file.ts";
import { errorCode } from "./error-text.ts";
import { HttpFailure } from "./http-failure.ts";
import type { Log } from "./log.ts";
import type { Meter } from "./metrics/meter.ts";
import { type StreamSources, Streams } from "./streams/streams.ts";
import { CA_SETTING, type ControlPlane, TOKEN_REJECTED } from "./uplink.ts";

const TIMING = {
  pingMs: PING_INTERVAL_MS,
  silenceMs: SILENCE_LIMIT_MS,
  handshakeMs: 10_000,
  reconnect: RECONNECT,
  rejected: { firstMs: 60_000, maxMs: 60_000 },
};

const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

const REJECTIONS: Record<number, string> = {
  [CloseCode.replaced]:
    "Another bridge connected with this token and replaced this one. Give each bridge its own token.",
  [CloseCode.revoked]: "This bridge's token was revoked. Get a new one from `rackwire bridge create NAME`.",
  [CloseCode.unsupported]:
    "The control plane does not support this bridge's protocol version. Upgrade the older of the two.",
};

const UNREADABLE_COMMAND: Outcome = {
  status: "failed",
  kind: "refused",
  message: "The bridge cannot read this command. Check that it is as new as the control plane.",
};

const json = v.pipe(v.string(), v.parseJson());
const anyCommand = v.object({ type: v.literal("command"), id: v.string() });

export interface TunnelOptions {
  controlPlane: ControlPlane;
  hello: Hello;
  log: Log;
  meter?: Pick<Meter, "tunnel">;
  onWelcome(): void;
  onChanged?(): void;
  /** Never rejects. Undefined leaves the command unanswered, for the control plane to repeat. */
  onCommand(command: Command): Promise<Outcome | undefined>;
  streams?: Partial<StreamSources>;
  timing?: Partial<typeof TIMING>;
}

interface Ending {
  cause: string;
  /** Only an operator can put it right, so retrying quickly would not help. */
  rejected?: boolean;
  /** What the control plane asked for. */
  restMs?: number;
}

export class Tunnel {
  readonly #options: TunnelOptions;
  readonly #timing: typeof TIMING;
  readonly #ca: string | undefined;
  readonly #stopping = new AbortController();
  readonly #dialling: Promise<void>;
  #socket: WebSocket | undefined;
  #failures = 0;

  constructor(options: TunnelOptions) {
    const { ca_file } = options.controlPlane;
    this.#options = options;
    this.#timing = { ...TIMING, ...options.timing };
    this.#ca = ca_file && readTextFile(ca_file);
    this.#dialling = this.#keepDialling();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#socket?.close(1001, "The bridge is stopping");
    const impatience = setTimeout(() => this.#socket?.terminate(), 1_000);
    await this.#dialling;
    clearTimeout(impatience);
  }

  async #keepDialling(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const { cause, rejected, restMs = 0 } = await this.#connect();
      this.#options.meter?.tunnel("down");
      if (signal.aborted) return;
      const retryMs =
        restMs + delayAfter(this.#failures++, this.#timing[rejected ? "rejected" : "reconnect"]);
      this.#options.log[rejected ? "error" : "warn"](cause, { retryMs });
      await pause(retryMs, signal);
    }
  }

  /** Resolves when the connection has ended. */
  #connect(): Promise<Ending> {
    const { url, token } = this.#options.controlPlane;
    const { handshakeMs, silenceMs, pingMs } = this.#timing;
    const socket = new WebSocket(new URL(UplinkPath.tunnel, url.replace(/^http/, "ws")), {
      headers: { authorization: `Bearer ${token}`, "user-agent": "rackwire-bridge" },
      ca: this.#ca,
    });
    this.#socket = socket;
    // A result that is dropped, or finds its socket closed, is not lost: the control plane repeats the command.
    const send = (frame: object) => {
      if (socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(JSON.stringify(frame));
      else end({ cause: "The control plane has stopped reading what the bridge sends." });
    };
    const streams = new Streams(this.#options.streams ?? {}, send);
    let ending: Ending | undefined;
    let pings: NodeJS.Timeout | undefined;
    const end = (why: Ending) => {
      ending ??= why;
      socket.terminate();
    };
    const fail = (code: string) => end({ cause: new HttpFailure(url, code, CA_SETTING).message });
    let deadline = setTimeout(() => fail("ETIMEDOUT"), handshakeMs);
    const welcomed = () => {
      clearTimeout(deadline);
      deadline = setTimeout(() => end({ cause: "The control plane has gone silent." }), silenceMs);
      pings ??= setInterval(() => socket.send(PING), pingMs);
    };

    socket.on("open", () => socket.send(JSON.stringify(this.#options.hello)));
    socket.on("unexpected-response", (_request, response) => end(refusedUpgrade(response)));
    socket.on("error", (error) => fail(errorCode(error)));
    socket.on("message", (data) => {
      deadline.refresh();
      this.#receive(send, String(data), welcomed, streams);
    });
    return new Promise((resolve) => {
      socket.on("close", (code) => {
        clearTimeout(deadline);
        clearInterval(pings);
        streams.closeAll();
        const rejection = REJECTIONS[code];
        if (rejection) resolve({ cause: rejection, rejected: true });
        else resolve(ending ?? { cause: `The connection to the control plane closed (code ${code}).` });
      });
    });
  }

  #receive(send: (frame: object) => void, text: string, welcomed: () => void, streams: Streams): void {
    const { log, onWelcome, onCommand } = this.#options;
    const answer = (id: string, outcome: Outcome | undefined) =>
      outcome && send({ type: "result", id, outcome });
    const document = v.safeParse(json, text).output;
    const { success, output: message } = v.safeParse(toBridge, document);
    if (!success) {
      if (v.is(anyCommand, document)) answer(document.id, UNREADABLE_COMMAND);
    } else if (message.type === "command") {
      void onCommand(message).then((outcome) => answer(message.id, outcome));
    } else if (message.type === "changed") {
      this.#options.onChanged?.();
    } else if (message.type !== "welcome") {
      streams.receive(message);
    } else {
      this.#failures = 0;
      welcomed();
      this.#options.meter?.tunnel("up");
      log.info("Connected to the control plane", { name: message.name, group: message.conductorGroup });
      onWelcome();
    }
  }
}

function refusedUpgrade({ statusCode: status, headers }: IncomingMessage): Ending {
  if (status === 401) return { cause: TOKEN_REJECTED, rejected: true };
  const restMs = retryAfterMs(headers["retry-after"]);
  if (restMs > 0) return { cause: `The control plane cannot take the tunnel now (HTTP ${status}).`, restMs };
  return {
    cause: `The control plane answered the tunnel's request with HTTP ${status}. Check url in the bridge's config, and that any proxy passes WebSockets.`,
  };
}

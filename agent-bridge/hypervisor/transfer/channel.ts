/** Carries one disk's data between two hosts, over TLS with a key that only they were given. */
import { once } from "node:events";
import type { Socket } from "node:net";
import { pipeline as chain, PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { connect, createServer } from "node:tls";
import { createGunzip, createGzip } from "node:zlib";
import type { Channel, Compression } from "../../../src/bridges/protocol/os.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import { listenOn } from "../../listening.ts";
import type { Data } from "../os/raw-data.ts";
import { framed, unframed } from "./frames.ts";

/** TLS 1.3 would let a certificate stand in for the key. */
const ONLY_THE_KEY = { ciphers: "ECDHE-PSK-CHACHA20-POLY1305", maxVersion: "TLSv1.2" } as const;
const HANDSHAKE_MS = 30_000;
const KEEP_ALIVE_MS = 30_000;
/** In case its withdrawal never comes. */
const UNUSED_OFFER_MS = 3_600_000;

/** As Ganeti runs gzip. */
const LEVELS: Record<Compression, number> = { none: 0, gzip: 1, "gzip-fast": 1, "gzip-slow": 6 };

export interface Offer {
  port: number;
  /** Resolves once the source is no longer being read. */
  close(): Promise<void>;
}

/** Each connection gets the data from its start and ends the one before, so the other host may try again. */
export async function offer(
  { address, key, compression }: Channel,
  read: (signal: AbortSignal) => Data,
): Promise<Offer> {
  const sockets = new Set<Socket>();
  let current = new AbortController();
  let sending = Promise.resolve();
  const send = async (socket: Socket, { signal }: AbortController) => {
    const level = LEVELS[compression];
    const frames = framed(read(signal));
    const sent = level
      ? pipeline(frames, createGzip({ level }), socket, { signal })
      : pipeline(frames, socket, { signal });
    // The other host sees the cut, and reports it.
    await sent.catch(() => {});
  };
  const server = createServer(
    { ...ONLY_THE_KEY, handshakeTimeout: HANDSHAKE_MS, pskCallback: () => Buffer.from(key, "hex") },
    (socket) => {
      current.abort();
      const own = new AbortController();
      current = own;
      socket.on("error", () => own.abort()).setKeepAlive(true, KEEP_ALIVE_MS);
      socket.on("close", () => own.abort()).resume();
      sending = sending.then(() => send(socket, own));
    },
  );
  server.on("tlsClientError", (_error, socket) => socket.destroy());
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  const port = await listenOn(server, address, 0).catch((error) => {
    const advice = "Check the node's secondary address.";
    throw new CommandFailure("failed", `Can't listen on ${address} (${errorCode(error)}). ${advice}`);
  });
  const close = () => {
    clearInterval(expiry);
    server.close();
    current.abort();
    for (const socket of sockets) socket.destroy();
    return sending;
  };
  const expiry = setInterval(() => sockets.size === 0 && close(), UNUSED_OFFER_MS).unref();
  return { port, close };
}

export async function* receive(
  { address, port, key, compression }: Channel & { port: number },
  signal: AbortSignal,
): Data {
  const socket = connect({
    ...ONLY_THE_KEY,
    host: address,
    port,
    pskCallback: () => ({ psk: Buffer.from(key, "hex"), identity: "transfer" }),
    checkServerIdentity: () => undefined,
  });
  const cut = (code: string) => () => socket.destroy(Object.assign(new Error(code), { code }));
  const [cancel, timer] = [cut("ECANCELED"), setTimeout(cut("ETIMEDOUT"), HANDSHAKE_MS)];
  signal.addEventListener("abort", cancel);
  try {
    signal.throwIfAborted();
    await once(socket, "secureConnect");
    clearTimeout(timer);
    socket.setKeepAlive(true, KEEP_ALIVE_MS);
    yield* unframed(chain(socket, LEVELS[compression] ? createGunzip() : new PassThrough(), () => {}));
  } catch (error) {
    if (error instanceof CommandFailure) throw error;
    throw new CommandFailure(
      "failed",
      `The transfer from ${address}, port ${port}, failed (${errorCode(error)}).`,
    );
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    socket.destroy();
  }
}

/** The Unix socket through which an operator on site reaches the running bridge, and what is said over it. */
import { open } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import * as v from "valibot";
import { SITE_POWER_TARGETS } from "../../src/bridges/protocol/roster.ts";

const MAX_SOCKET_PATH_BYTES = 103;
const SOCKET = "control.sock";

/** Only the bridge's user can enter it, which is all that guards the socket. */
export const siteDirectory = (stateDir: string) => join(stateDir, "site");

/** A socket's path must be short, so a long one goes through an open directory, until `release`. */
export async function socketIn(directory: string): Promise<{ path: string; release(): Promise<void> }> {
  const handle = await open(directory);
  const fits = Buffer.byteLength(join(directory, SOCKET)) <= MAX_SOCKET_PATH_BYTES;
  return {
    path: join(fits ? directory : `/proc/self/fd/${handle.fd}`, SOCKET),
    release: () => handle.close(),
  };
}

const operator = v.pipe(v.string(), v.maxLength(255));

/** One line of JSON. */
export const siteRequest = v.variant("ask", [
  v.object({ ask: v.literal("nodes") }),
  v.object({ ask: v.literal("status"), node: v.string() }),
  v.object({ ask: v.literal("power"), node: v.string(), target: v.picklist(SITE_POWER_TARGETS), operator }),
  v.object({ ask: v.literal("console"), node: v.string(), operator }),
]);

/** One line of JSON. After that of a console, the socket carries the console's bytes. */
export const siteAnswer = v.union([v.object({ text: v.string() }), v.object({ error: v.string() })]);

export type SiteRequest = v.InferOutput<typeof siteRequest>;
export type SiteAnswer = v.InferOutput<typeof siteAnswer>;

/** Reads up to a line's end, and leaves the rest in the socket. Undefined if it closes first, or is not the schema's. */
export function readLine<Output>(socket: Socket, schema: v.GenericSchema<unknown, Output>) {
  return new Promise<Output | undefined>((resolve) => {
    const parts: Buffer[] = [];
    const take = (chunk: Buffer) => {
      const end = chunk.indexOf("\n");
      parts.push(end < 0 ? chunk : chunk.subarray(0, end));
      if (end < 0) return;
      socket
        .off("data", take)
        .pause()
        .unshift(chunk.subarray(end + 1));
      const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), Buffer.concat(parts).toString());
      resolve(parsed.success ? parsed.output : undefined);
    };
    socket.on("data", take).on("close", () => resolve(undefined));
  });
}

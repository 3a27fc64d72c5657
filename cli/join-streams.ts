import type { Duplex, Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Pipes until either end goes, and then ends both. Newer Nodes' `pipeline` throws if one has gone already. */
export const relay = (from: Readable, to: Writable): Promise<void> =>
  pipeline(from, to).catch(() => {
    from.destroy();
    to.destroy();
  });

/** The same, in both directions. */
export const splice = (one: Duplex, other: Duplex): Promise<void> =>
  pipeline(one, other, one).catch(() => {
    one.destroy();
    other.destroy();
  });

/** Tells the change log's readers that it has grown. It stores nothing; they keep their own cursors. */
import { DurableObject } from "cloudflare:workers";
import { ovnBridges } from "../src/bridges/store.ts";
import { bridgeObject } from "../src/bridges/tunnel.ts";
import { logExtent } from "../src/changelog/store.ts";
import { createContext, logFault } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { wakeWebhooks } from "../src/webhooks/interface.ts";
import { coalesced } from "./coalesced.ts";

/** A bridge that has connected since the list was read reads the log by itself, at its welcome and as it polls. */
const BRIDGES_FRESH_MS = 1000;
/** How long a lost nudge can hide an entry from a stream, beyond the stream's own wait. */
const HEAD_FRESH_MS = 1000;

export class FeedObject extends DurableObject<Env> {
  #bridges = { uuids: [] as string[], readAt: 0 };
  #head = { latest: 0, readAt: 0 };
  readonly #waiting = new Set<() => void>();

  nudge(bridgesToo: boolean): void {
    this.#head.readAt = 0;
    if (bridgesToo) this.#start(this.#tellBridges);
    if (this.#waiting.size > 0) this.#start(this.#readHead);
    this.#start(this.#tellWebhooks);
  }

  /** Whether the log has grown beyond the sequence, as soon as it has. However many wait, it is read once. */
  async growthBeyond(sequence: number, waitMs: number): Promise<boolean> {
    const hasGrown = () => this.#head.latest > sequence;
    const isFresh = Date.now() - this.#head.readAt <= HEAD_FRESH_MS;
    if (isFresh && hasGrown()) return true;
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#waiting.delete(check);
        resolve(hasGrown());
      };
      const check = () => void (hasGrown() && end());
      const timer = setTimeout(end, waitMs);
      this.#waiting.add(check);
      if (!isFresh) this.#start(this.#readHead);
    });
  }

  #start(task: () => Promise<void>): void {
    this.ctx.waitUntil(task().catch((error) => logFault("feed", error)));
  }

  readonly #readHead = coalesced(async () => {
    this.#head.readAt = Date.now();
    const { latest } = await createContext(this.env, this.ctx).db.get(logExtent());
    this.#head.latest = latest;
    for (const check of this.#waiting) check();
  });

  readonly #tellWebhooks = coalesced(() => wakeWebhooks(createContext(this.env, this.ctx)));

  readonly #tellBridges = coalesced(async () => {
    const now = Date.now();
    if (now - this.#bridges.readAt > BRIDGES_FRESH_MS) {
      const all = await createContext(this.env, this.ctx).db.get(ovnBridges());
      const uuids = all.map(({ uuid }) => uuid);
      this.#bridges = { uuids, readAt: now };
    }
    await Promise.allSettled(
      this.#bridges.uuids.map((uuid) => bridgeObject(this.env, uuid).announceChange()),
    );
  });
}

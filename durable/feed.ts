/** Tells the change log's readers that it has grown. It stores nothing; they keep their own cursors. */
import { DurableObject } from "cloudflare:workers";
import { OVN_FEATURE } from "../src/bridges/protocol/ovn.ts";
import { bridges } from "../src/bridges/store.ts";
import { bridgeObject } from "../src/bridges/tunnel.ts";
import { createContext, logFault } from "../src/context.ts";
import type { Env } from "../src/env.ts";

/** A bridge that has connected since the list was read reads the log by itself, at its welcome and as it polls. */
const READERS_FRESH_MS = 1000;

export class FeedObject extends DurableObject<Env> {
  #readers = { uuids: [] as string[], readAt: 0 };
  #due = false;
  #announcing = false;

  /** Nudges that come during an announcement share the next one. */
  nudge(): void {
    this.#due = true;
    if (!this.#announcing) this.ctx.waitUntil(this.#announce().catch((error) => logFault("feed", error)));
  }

  async #announce(): Promise<void> {
    this.#announcing = true;
    try {
      while (this.#due) {
        this.#due = false;
        const readers = await this.#currentReaders();
        await Promise.allSettled(readers.map((uuid) => bridgeObject(this.env, uuid).announceChange()));
      }
    } finally {
      this.#announcing = false;
    }
  }

  async #currentReaders(): Promise<string[]> {
    const now = Date.now();
    if (now - this.#readers.readAt > READERS_FRESH_MS) {
      const all = await createContext(this.env, this.ctx).db.get(bridges.all());
      const uuids = all.filter(({ features }) => features.includes(OVN_FEATURE)).map(({ uuid }) => uuid);
      this.#readers = { uuids, readAt: now };
    }
    return this.#readers.uuids;
  }
}

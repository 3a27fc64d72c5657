/** Follows the nodes of the bridge's conductor group, and remembers them for when the WAN is down. */
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import {
  type Peer,
  peer,
  type RosterCursor,
  type RosterNode,
  type RosterPage,
  RosterPath,
  rosterNode,
  rosterPage,
} from "../../src/bridges/protocol/roster.ts";
import { pause } from "../back-off.ts";
import { replaceFile } from "../durable-file.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import { seal, unseal } from "./vault.ts";

const FOLLOW_MS = 2000;
/** A cluster may have hundreds of hosts, each with a bridge that has nothing to follow. */
const IDLE_FOLLOW_MS = 60_000;
/** States change all the time and are only shown, so they alone do not rewrite the file any sooner. */
const SAVE_STATES_MS = 60_000;

const saved = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ nodes: v.array(rosterNode), peers: v.array(peer), observing: v.optional(v.boolean(), false) }),
);

const accessOf = (node?: RosterNode) => [node?.name, node?.bmc, node?.console, node?.keepPower];

interface Parts {
  path: string;
  token: string;
  /** The bridge neither drives nor boots machines. */
  isIdle?: boolean;
  uplink: Pick<Uplink, "exchange">;
  onPeers(peers: Peer[]): void;
  onDiscovery?(on: boolean): Promise<void> | undefined;
  onObserving?(observing: boolean): Promise<void> | undefined;
  log: Log;
}

export class Roster {
  polling: RosterPage["polling"] = { intervalSeconds: 0, retries: 0 };
  /** Whether the last attempt to catch up with the control plane succeeded. */
  isCurrent = false;
  /** The control plane only observes, as far as was last heard. */
  isObserving = false;
  readonly #parts: Parts;
  readonly #nodes = new Map<string, RosterNode>();
  readonly #stopping = new AbortController();
  #resting = new AbortController();
  #following: Promise<void> | undefined;
  #peers: Peer[] = [];
  #cursor: RosterCursor | undefined;
  /** During a new listing: the nodes that it has not named yet. */
  #unnamed = new Set<string>();
  #saveBy = Number.POSITIVE_INFINITY;

  private constructor(parts: Parts) {
    this.#parts = parts;
  }

  static async open(parts: Parts): Promise<Roster> {
    const roster = new Roster(parts);
    const sealed = await readFile(parts.path, "utf8").catch(() => "");
    const { success, output } = v.safeParse(saved, unseal(parts.token, sealed));
    if (success) {
      for (const node of output.nodes) roster.#nodes.set(node.uuid, node);
      roster.#setPeers(output.peers);
      await roster.#setObserving(output.observing);
    }
    roster.#following = roster.#follow();
    return roster;
  }

  nodes(): RosterNode[] {
    return [...this.#nodes.values()];
  }

  /** The same object, for as long as the node is unchanged. */
  get(uuid: string): RosterNode | undefined {
    return this.#nodes.get(uuid);
  }

  hurry(): void {
    this.#resting.abort();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.hurry();
    await this.#following;
    if (Number.isFinite(this.#saveBy)) await this.#save();
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      this.#resting = new AbortController();
      await this.#catchUp(signal).catch((error) => signal.aborted || this.#fellBehind(error));
      if (Date.now() >= this.#saveBy) await this.#save();
      await pause(this.#parts.isIdle ? IDLE_FOLLOW_MS : FOLLOW_MS, this.#resting.signal);
    }
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    for (let more = true; more; ) {
      const page = await this.#parts.uplink.exchange(
        RosterPath.pages,
        { cursor: this.#cursor },
        rosterPage,
        signal,
      );
      if (page.restarts) this.#unnamed = new Set(this.#nodes.keys());
      for (const node of page.nodes) this.#put(node.uuid, node);
      for (const uuid of page.gone) this.#put(uuid, undefined);
      this.#setPeers(page.peers);
      await this.#setObserving(page.observing === true);
      await this.#parts.onDiscovery?.(page.discovery === true);
      ({ cursor: this.#cursor, polling: this.polling, more } = page);
    }
    for (const uuid of this.#unnamed) this.#put(uuid, undefined);
    this.isCurrent = true;
  }

  #fellBehind(error: unknown): void {
    const known = error instanceof CommandFailure ? error : undefined;
    if (this.isCurrent) this.#parts.log.warn("Going on with the last known nodes", { cause: known?.message });
    this.isCurrent = false;
    if (known?.kind !== "denied") return;
    // A bridge that is no longer trusted keeps no passwords.
    for (const uuid of this.#nodes.keys()) this.#put(uuid, undefined);
    this.#cursor = undefined;
  }

  #put(uuid: string, node: RosterNode | undefined): void {
    const known = this.#nodes.get(uuid);
    this.#unnamed.delete(uuid);
    if (isDeepStrictEqual(known, node)) return;
    if (node) this.#nodes.set(uuid, node);
    else this.#nodes.delete(uuid);
    const canWait = isDeepStrictEqual(accessOf(known), accessOf(node));
    this.#saveBy = Math.min(this.#saveBy, canWait ? Date.now() + SAVE_STATES_MS : 0);
  }

  #setPeers(peers: Peer[]): void {
    if (isDeepStrictEqual(peers, this.#peers)) return;
    this.#peers = peers;
    this.#saveBy = 0;
    this.#parts.onPeers(peers);
  }

  async #setObserving(observing: boolean): Promise<void> {
    if (observing === this.isObserving) return;
    this.isObserving = observing;
    this.#saveBy = 0;
    await this.#parts.onObserving?.(observing);
  }

  async #save(): Promise<void> {
    const { path, token, log } = this.#parts;
    try {
      await replaceFile(
        path,
        seal(token, JSON.stringify({ nodes: this.nodes(), peers: this.#peers, observing: this.isObserving })),
      );
      this.#saveBy = Number.POSITIVE_INFINITY;
    } catch (error) {
      this.#saveBy = Date.now() + SAVE_STATES_MS;
      log.error("Cannot save the list of nodes. Check the disk that holds state_dir.", {
        code: errorCode(error),
      });
    }
  }
}

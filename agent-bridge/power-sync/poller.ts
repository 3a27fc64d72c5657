/** Reads the power of every watched machine once in each interval, and reports only what the record does not say. */
import { MAX_CAUSE_LENGTH, type Reading, type RosterNode } from "../../src/bridges/protocol/roster.ts";
import { pause } from "../back-off.ts";
import type { BmcDriver } from "../bmc/driver.ts";
import type { BmcControl } from "../bmc/handlers.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import type { Meter } from "../metrics/meter.ts";
import type { Roster } from "../site/roster.ts";
import type { Uplink } from "../uplink.ts";
import type { Precedence } from "./precedence.ts";
import { VerdictQueue } from "./verdicts.ts";

/** Enough for 5,000 BMCs a minute that each take over a second. It also staggers power-ons after a blackout. */
const POLLS_AT_ONCE = 100;
const TICK_MS = 250;
const RESTORE_SECONDS = 60;
/** A wrong password is tried this much more seldom once it is reported, since BMCs lock accounts. */
const ROUNDS_AFTER_DENIAL = 5;

interface Parts {
  roster: Pick<Roster, "nodes" | "get" | "polling" | "isCurrent">;
  bmcs: Pick<BmcControl, "ask" | "handlers">;
  precedence: Precedence;
  uplink: Pick<Uplink, "exchange">;
  /** Whether the control plane has yet to hear of something that was done to the node on site. */
  hasUntoldAction(node: string): boolean;
  log: Log;
  meter?: Pick<Meter, "powerSync">;
}

export class Poller {
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  readonly #verdicts: VerdictQueue;
  /** By the roster's entry, so that a node that has been changed starts afresh. */
  readonly #troubles = new WeakMap<RosterNode, { misses: number; restsUntilRound: number }>();
  readonly #running: Promise<void>;
  #round = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#verdicts = new VerdictQueue(parts.uplink, this.#stopping.signal);
    this.#running = this.#keepPolling();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#parts.precedence.abortPolls();
    await this.#running;
  }

  /** While the control plane is out of reach, nobody could act on a reading. */
  get #isWanted(): boolean {
    const { roster } = this.#parts;
    return roster.isCurrent && roster.polling.intervalSeconds > 0 && !this.#stopping.signal.aborted;
  }

  async #keepPolling(): Promise<void> {
    const { signal } = this.#stopping;
    let startedAt = Number.NEGATIVE_INFINITY;
    while (!signal.aborted) {
      if (
        this.#isWanted &&
        performance.now() - startedAt >= this.#parts.roster.polling.intervalSeconds * 1000
      ) {
        startedAt = performance.now();
        const nodes = await this.#pollAll();
        this.#parts.meter?.powerSync(nodes, (performance.now() - startedAt) / 1000);
        const seconds = Math.round((performance.now() - startedAt) / 100) / 10;
        if (nodes > 0) this.#parts.log.info("Polled power states", { nodes, seconds });
      }
      await pause(TICK_MS, signal);
    }
  }

  async #pollAll(): Promise<number> {
    const { roster, precedence, hasUntoldAction } = this.#parts;
    const misses = (node: RosterNode) => this.#troubles.get(node)?.misses ?? 0;
    this.#round++;
    // BMCs that time out go last, where they hold up no others.
    const due = roster
      .nodes()
      .filter((node) => node.watch && (this.#troubles.get(node)?.restsUntilRound ?? 0) <= this.#round)
      .sort((one, other) => misses(one) - misses(other));
    const queue = due.map(({ uuid }) => uuid).values();
    const work = async () => {
      for (const uuid of queue) {
        const node = roster.get(uuid);
        if (!node?.watch || !this.#isWanted || hasUntoldAction(uuid)) continue;
        await precedence.poll(uuid, node.bmc, (signal) =>
          this.#poll(node, signal).catch((error) => this.#complain(node, error, signal)),
        );
      }
    };
    await Promise.all(Array.from({ length: POLLS_AT_ONCE }, work));
    return due.length;
  }

  async #poll(node: RosterNode, signal: AbortSignal): Promise<void> {
    const { bmcs, roster } = this.#parts;
    const { uuid, bmc, watch, revision } = node;
    const seen = await bmcs.ask(bmc, { signal }, (driver) => read(driver, bmc)).catch(expected);
    const misses = (this.#troubles.get(node)?.misses ?? 0) + 1;
    let found: Reading["found"];
    if (signal.aborted) return;
    if (seen instanceof CommandFailure) {
      const rests = watch === "recovery" && seen.kind === "denied";
      this.#troubles.set(node, { misses, restsUntilRound: rests ? this.#round + ROUNDS_AFTER_DENIAL : 0 });
      if (watch === "recovery" || misses <= roster.polling.retries) return;
      found = { cause: seen.message.slice(0, MAX_CAUSE_LENGTH) };
    } else {
      const { power, health } = seen;
      if (power === "turning-on" || power === "turning-off") return;
      if (power === node.power) this.#troubles.delete(node);
      const isKnown = power === node.power && (health === undefined || health === node.health);
      if (isKnown && watch === "change") return;
      found = { power, health };
    }

    const { restore, outdated } = await this.#verdicts.ask({ node: uuid, revision, found, misses });
    node.revision = outdated.find((each) => each.node === uuid)?.revision ?? revision;

    const target = restore.find((each) => each.node === uuid)?.power;
    if (!target || signal.aborted) return;
    this.#troubles.set(node, { misses, restsUntilRound: 0 });
    const run = { node: uuid, signal, resumed: undefined, checkpoint: async () => {} };
    await bmcs.handlers["power.set"]({ bmc, target, timeoutSeconds: RESTORE_SECONDS }, run);
    this.#parts.log.info("Restored the recorded power state", { node: uuid, power: target });
  }

  #complain({ uuid }: RosterNode, error: unknown, signal: AbortSignal): void {
    // An unexpected error's message may quote a password.
    const cause = error instanceof CommandFailure ? error.message : undefined;
    if (!signal.aborted) this.#parts.log.warn("Power sync did not finish with a node", { node: uuid, cause });
  }
}

function expected(error: unknown): CommandFailure {
  if (error instanceof CommandFailure) return error;
  throw error;
}

/** Redfish tells the health in the same answer. Over IPMI it would cost another session. */
async function read(driver: BmcDriver, { protocol }: RosterNode["bmc"]) {
  return protocol === "redfish" ? driver.describe() : { power: await driver.powerState(), health: undefined };
}

/** Watches one host, and tells the control plane what has changed. */
import { HOST_REPORT_PATH, type HostFacts, reportAnswer } from "../../src/bridges/protocol/hosts.ts";
import { pause } from "../back-off.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure } from "../handler.ts";
import type { Uplink } from "../uplink.ts";
import { gatherFacts } from "./facts.ts";
import type { Host } from "./host.ts";

const LOOK_EVERY_MS = 2000;
/** Facts cost more to gather than guests. A report that repeats the last one mends any that was overtaken. */
const REFRESH_EVERY_MS = 60_000;

export class HostReporter {
  /** Resolves once the host is a node. */
  readonly joined: Promise<void>;
  readonly #host: Host;
  readonly #uplink: Pick<Uplink, "exchange">;
  readonly #stopping = new AbortController();
  #waiting = new AbortController();
  #watching: Promise<void> | undefined;
  #facts: { value: HostFacts; at: number } | undefined;
  #told: string | undefined;
  #trouble: string | undefined;
  #markJoined = () => {};

  constructor(host: Host, uplink: Pick<Uplink, "exchange">) {
    this.#host = host;
    this.#uplink = uplink;
    this.joined = new Promise((resolve) => {
      this.#markJoined = resolve;
    });
  }

  /** Reports everything now. */
  refresh(): void {
    this.#facts = undefined;
    this.#waiting.abort();
    this.#watching ??= this.#watch();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#waiting.abort();
    await this.#watching;
  }

  async #watch(): Promise<void> {
    while (!this.#stopping.signal.aborted) {
      this.#waiting = new AbortController();
      const trouble = await this.#report().catch((error) =>
        error instanceof CommandFailure ? error.message : errorCode(error),
      );
      if (trouble && trouble !== this.#trouble && !this.#stopping.signal.aborted)
        this.#host.log.warn("Cannot report the host", { host: this.#host.config.name, cause: trouble });
      this.#trouble = trouble;
      await pause(LOOK_EVERY_MS, this.#waiting.signal);
    }
  }

  /** Gives the control plane's refusal, if any. */
  async #report(): Promise<string | undefined> {
    const host = this.#host;
    if (!this.#facts || Date.now() - this.#facts.at > REFRESH_EVERY_MS) {
      this.#told = undefined;
      this.#facts = { value: await gatherFacts(host), at: Date.now() };
    }
    const facts = this.#facts.value;
    const at = host.now();
    // A command's result may have told of a guest that came and went between two reports.
    const lookedAt = host.lookedAt();
    const guests = await host.guests();
    const news = JSON.stringify([lookedAt, guests.map(({ at: _at, ...guest }) => guest)]);
    if (news === this.#told) return undefined;
    const { name, address, secondary_address = address, machine } = host.config;
    const report = {
      host: name,
      primaryIp: address,
      secondaryIp: secondary_address,
      machine,
      facts,
      guests,
      at,
    };
    const { refusal } = await this.#uplink.exchange(
      HOST_REPORT_PATH,
      report,
      reportAnswer,
      this.#stopping.signal,
    );
    if (refusal) return refusal;
    this.#told = news;
    this.#markJoined();
    return undefined;
  }
}

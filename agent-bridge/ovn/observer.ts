/** Posts what OVN says of chassis and ports: only what has changed, and until it is delivered. */
import * as v from "valibot";
import {
  type Chassis,
  MAX_OBSERVED_PORTS,
  type Observations,
  OvnPath,
  type Unit,
} from "../../src/bridges/protocol/ovn.ts";
import { delayAfter, pause } from "../back-off.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import { causeOf } from "./feed.ts";
import { Wakeup } from "./wakeup.ts";

/** A chassis dies by the clock alone, with no update to say so. */
const LOOK_EVERY_MS = 1_000;
const RETRY = { firstMs: 200, maxMs: 5_000 };

export interface View {
  /** A new one means that the control plane may know nothing of what was posted before. */
  term: unknown;
  database: string;
  options: Record<string, string>;
  /** Undefined while the southbound database is out of reach. */
  chassis(): Chassis[] | undefined;
  gateways(): Map<string, string | null> | undefined;
  isUp(port: string): boolean;
}

export interface ObserverOptions {
  uplink: Pick<Uplink, "exchange">;
  log: Log;
  /** Undefined unless this is the bridge that writes. */
  view(): View | undefined;
  /** The chassis were posted, or posting failed. */
  onAttempt(): void;
}

export class Observer {
  problem: string | undefined;
  readonly #options: ObserverOptions;
  readonly #wakeup = new Wakeup();
  readonly #stopping = new AbortController();
  readonly #observing: Promise<void>;
  readonly #portOfUnit = new Map<string, string>();
  /** Whether the record has each port up. */
  readonly #recorded = new Map<string, boolean>();
  readonly #doubtful = new Set<string>();
  #term: unknown;
  #postedChassis: string | undefined;
  #chassisDueAt = 0;
  #postedGateways = new Map<string, string | null>();
  #gatewaysMoved = true;

  constructor(options: ObserverOptions) {
    this.#options = options;
    this.#observing = this.#observe();
  }

  unitChanged(id: string, unit: Unit | undefined): void {
    this.#recorded.delete(this.#portOfUnit.get(id) ?? "");
    this.#portOfUnit.delete(id);
    if (!unit?.port) return;
    this.#portOfUnit.set(id, unit.port.id);
    this.#recorded.set(unit.port.id, unit.port.up);
    this.portChanged(unit.port.id);
  }

  portChanged(id: string): void {
    if (this.#recorded.has(id)) this.#doubtful.add(id);
  }

  southboundChanged(): void {
    this.#chassisDueAt = 0;
    this.#gatewaysMoved = true;
    this.look();
  }

  /** The control plane may know less than was posted. */
  startOver(): void {
    this.#term = undefined;
    this.look();
  }

  look(): void {
    this.#wakeup.wake();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.look();
    await this.#observing;
  }

  async #observe(): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    while (!signal.aborted) {
      await this.#wakeup.sleep(LOOK_EVERY_MS);
      try {
        await this.#post(signal);
        failures = 0;
        this.problem = undefined;
      } catch (error) {
        if (signal.aborted) return;
        this.problem = `Cannot report chassis and ports. ${causeOf(error)}`;
        if (failures === 0) this.#options.log.warn(this.problem);
        this.#options.onAttempt();
        await pause(delayAfter(failures++, RETRY), signal);
        this.startOver();
      }
    }
  }

  async #post(signal: AbortSignal): Promise<void> {
    const view = this.#options.view();
    if (!view) return;
    if (view.term !== this.#term) {
      this.#term = view.term;
      this.#postedChassis = undefined;
      this.#postedGateways.clear();
      this.southboundChanged();
      for (const id of this.#recorded.keys()) this.#doubtful.add(id);
    }
    const news: Omit<Observations, "database"> = {
      ...this.#chassisNews(view),
      ports: this.#portNews(view),
      gateways: this.#gatewayNews(view),
    };
    if (!news.chassis && !news.ports && !news.gateways) return;
    const sent = { database: view.database, ...news };
    await this.#options.uplink.exchange(OvnPath.observations, sent, v.object({}), signal);
    if (news.chassis) this.#options.onAttempt();
    this.look();
  }

  #chassisNews(view: View) {
    const chassis = Date.now() >= this.#chassisDueAt ? view.chassis() : undefined;
    if (!chassis) return undefined;
    this.#chassisDueAt = Date.now() + LOOK_EVERY_MS / 2;
    const summary = JSON.stringify([chassis.map((each) => ({ ...each, heardAt: null })), view.options]);
    if (summary === this.#postedChassis) return undefined;
    this.#postedChassis = summary;
    return { chassis, options: view.options };
  }

  #gatewayNews(view: View): Observations["gateways"] {
    const hosts = this.#gatewaysMoved ? view.gateways() : undefined;
    if (!hosts) return undefined;
    const posted = this.#postedGateways;
    const moved = [...new Set([...hosts.keys(), ...posted.keys()])].filter(
      (id) => hosts.get(id) !== posted.get(id),
    );
    this.#gatewaysMoved = moved.length > MAX_OBSERVED_PORTS;
    const news = moved.slice(0, MAX_OBSERVED_PORTS).map((id) => ({ id, host: hosts.get(id) ?? null }));
    for (const { id, host } of news) {
      if (hosts.has(id)) posted.set(id, host);
      else posted.delete(id);
    }
    return news.length > 0 ? news : undefined;
  }

  #portNews(view: View): Observations["ports"] {
    const ports: Observations["ports"] = [];
    for (const id of this.#doubtful) {
      if (ports.length === MAX_OBSERVED_PORTS) break;
      this.#doubtful.delete(id);
      const up = view.isUp(id);
      if (this.#recorded.get(id) === !up) ports.push({ id, up });
    }
    return ports.length > 0 ? ports : undefined;
  }
}

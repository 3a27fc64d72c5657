/** One OVN, kept equal to the record: puts the parts together. */
import type { Chassis } from "../../src/bridges/protocol/ovn.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import { readChassis, SOUTHBOUND, southboundColumns } from "./chassis.ts";
import { type OvnConfig, readTlsFiles } from "./config.ts";
import { Feed } from "./feed.ts";
import type { Memory } from "./found.ts";
import { readGateways } from "./gateways.ts";
import { NORTHBOUND } from "./guard.ts";
import { ovnHandlers } from "./handlers.ts";
import { Northbound, northboundColumns } from "./northbound.ts";
import { NORTHD_VERSION } from "./northd-recompute.ts";
import { Observer, type View } from "./observer.ts";
import type { Connection } from "./ovsdb/connection.ts";
import { parseRemotes } from "./ovsdb/remote.ts";
import type { Replica } from "./ovsdb/replica.ts";
import { Session } from "./ovsdb/session.ts";
import { Repairs, type Status, stateOf, warningsOf } from "./status.ts";

/** With the default heartbeat, this is Neutron's `agent_down_time` of 75 s. */
const HEARTBEATS_OF_GRACE = 2.5;
const HEARTBEAT = { op: "mutate", table: "NB_Global", where: [], mutations: [["nb_cfg", "+=", 1]] };

export interface AttachmentOptions {
  config: OvnConfig;
  uplink: Pick<Uplink, "exchange">;
  log: Log;
}

export class OvnAttachment {
  /** Resolves once the chassis are first reported, or it is clear that this bridge will not report them now. */
  readonly settled: Promise<void>;
  readonly handlers = ovnHandlers({
    status: () => this.status(),
    reconciler: () => this.#feed.position && this.#north?.reconciler,
    southbound: () => this.#south?.connection,
    // Its agent is deleted already, and a chassis that is running registers again at once.
    onChassisForgotten: () => this.#observer.startOver(),
  });
  readonly #options: AttachmentOptions;
  readonly #feed: Feed;
  readonly #observer: Observer;
  readonly #sessions: Session[];
  readonly #repairs: Repairs;
  readonly #heartbeats: NodeJS.Timeout;
  readonly #memory: Memory = new Map();
  readonly #stopping = new AbortController();
  #settle = () => {};
  #north: Northbound | undefined;
  #south: { connection: Connection; replica: Replica } | undefined;
  #sequence = 0;

  constructor(options: AttachmentOptions) {
    const { config, uplink, log } = options;
    const shared = { tls: readTlsFiles(config), log, onProblem: () => this.#settle() };
    this.#options = options;
    this.settled = new Promise((resolve) => {
      this.#settle = resolve;
    });
    this.#repairs = new Repairs(log);
    this.#observer = new Observer({ uplink, log, view: () => this.#view(), onAttempt: this.#settle });
    this.#feed = new Feed(uplink, log);
    this.#feed.onUnits = (ids) => {
      for (const id of ids) this.#observer.unitChanged(id, this.#feed.units.get(id));
      this.#north?.unitsChanged(ids);
    };
    this.#sessions = [
      new Session({
        ...shared,
        database: NORTHBOUND,
        remotes: parseRemotes(config.northbound) ?? [],
        leaderOnly: true,
        columns: northboundColumns,
        use: (connection, replica) => this.#useNorthbound(connection, replica),
      }),
      new Session({
        ...shared,
        database: SOUTHBOUND,
        remotes: parseRemotes(config.southbound) ?? [],
        leaderOnly: false,
        columns: southboundColumns,
        use: (connection, replica) => this.#useSouthbound(connection, replica),
      }),
    ];
    this.#heartbeats = setInterval(() => this.#beat(), config.heartbeat_seconds * 1_000);
  }

  /** The record may have changed. The first call starts the work. */
  refresh(): void {
    this.#feed.refresh();
  }

  async stop(): Promise<void> {
    clearInterval(this.#heartbeats);
    this.#stopping.abort();
    await Promise.all([...this.#sessions, this.#feed, this.#observer].map((part) => part.stop()));
  }

  status(): Status {
    const north = this.#north;
    const isLoaded = this.#feed.position !== undefined;
    if (isLoaded) north?.reconciler.review();
    const problems = [...this.#sessions, this.#feed, north, this.#observer].map((part) => part?.problem);
    const heard = (this.#chassis() ?? []).flatMap(({ name, heardAt }) => (heardAt ? [[name, heardAt]] : []));
    return {
      state: stateOf(north, isLoaded, this.#options.config.report_only),
      problem: north?.guard.refusal ?? problems.find(Boolean) ?? north?.reconciler.refusals[0] ?? null,
      warnings: north ? warningsOf(north) : [],
      database: north?.global?.uuid ?? null,
      schemaVersion: north?.schemaVersion ?? null,
      sequence: this.#sequence,
      pendingRows: north?.reconciler.planner.size ?? 0,
      repairs: this.#repairs.count,
      lastRepairs: this.#repairs.last,
      heardAt: Object.fromEntries(heard),
    };
  }

  async #useNorthbound(connection: Connection, replica: Replica): Promise<void> {
    const { config, uplink, log } = this.#options;
    const north: Northbound = new Northbound({
      connection,
      replica,
      uplink,
      log,
      feed: this.#feed,
      memory: this.#memory,
      signal: this.#stopping.signal,
      reportOnly: config.report_only,
      onRepair: (change) => this.#repairs.add(change),
      onPort: (id) => this.#observer.portChanged(id),
      onRest: () => {
        const { position, problem } = this.#feed;
        const state = stateOf(north, position !== undefined, config.report_only);
        const isInStep = state === "writing" ? !north.problem : north.reconciler.planner.size === 0;
        if (position && isInStep) this.#sequence = position.sequence;
        if (problem || north.problem || (state !== "loading" && state !== "writing")) this.#settle();
        this.#observer.look();
      },
    });
    this.#north = north;
    await north.run().finally(() => {
      this.#north = undefined;
    });
  }

  async #useSouthbound(connection: Connection, replica: Replica): Promise<void> {
    this.#south = { connection, replica };
    // Answers to heartbeats are many and rarely news, so they wait for the observer's next look.
    replica.onChange = ({ table }) => table.name !== "Chassis_Private" && this.#observer.southboundChanged();
    this.#observer.southboundChanged();
    await connection.ended;
    this.#south = undefined;
  }

  #chassis(): Chassis[] | undefined {
    const global = this.#north?.global;
    if (!global || !this.#south) return undefined;
    const graceMs = this.#options.config.heartbeat_seconds * 1_000 * HEARTBEATS_OF_GRACE;
    return readChassis(this.#south.replica, {
      sent: Number(global.atom("nb_cfg") ?? 0),
      now: Date.now(),
      graceMs,
    });
  }

  #view(): View | undefined {
    const north = this.#north;
    if (!north?.global || !north.guard.mayWrite) return undefined;
    // It changes with each recompute that is asked for, which is no news.
    const { [NORTHD_VERSION]: _, ...options } = north.global.texts("options");
    return {
      term: north.guard.term,
      database: north.global.uuid,
      options,
      chassis: () => this.#chassis(),
      gateways: () => this.#south && readGateways(this.#south.replica),
      isUp: (port) => north.isUp(port),
    };
  }

  /** One that is lost only puts off the verdict on a dead chassis until the next. */
  #beat(): void {
    if (this.#north?.guard.mayWrite && this.#south?.replica.rowsOf("Chassis_Private").length)
      this.#north.guard.commit([HEARTBEAT]).catch(() => {});
  }
}

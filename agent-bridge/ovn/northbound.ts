/** The bridge's work on one connection to the northbound database. */
import { ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import { CommandFailure } from "../handler.ts";
import { causeOf } from "./feed.ts";
import { Guard, type GuardOptions } from "./guard.ts";
import { OvsdbError, type Selection } from "./ovsdb/connection.ts";
import type { Row } from "./ovsdb/replica.ts";
import type { Schema } from "./ovsdb/schema.ts";
import { Reconciler, type ReconcilerOptions } from "./reconciler.ts";
import { strayGroups } from "./strays.ts";
import { Wakeup } from "./wakeup.ts";

const PORTS = "Logical_Switch_Port";
const IDLE_MS = 500;

export function northboundColumns(schema: Schema): Record<string, Selection> {
  const managed = Object.entries(ovnTables).map(([name, { leftAlone = [] }]) => {
    const all = [...(schema.tables.get(name)?.columns.values() ?? [])];
    const isNeeded = (column: string) => !leftAlone.includes(column) || (name === PORTS && column === "up");
    return [
      name,
      {
        columns: all.filter((column) => column.refers || isNeeded(column.name)).map((column) => column.name),
      },
    ];
  });
  return {
    ...Object.fromEntries(managed),
    NB_Global: { columns: ["external_ids", "options", "nb_cfg", "sb_cfg"] },
  };
}

export interface NorthboundOptions
  extends Pick<GuardOptions, "connection" | "feed" | "uplink" | "log" | "signal">,
    Pick<ReconcilerOptions, "replica" | "memory" | "onRepair"> {
  reportOnly: boolean;
  /** This port's `up` may have changed. */
  onPort(id: string): void;
  /** The loop has done all that it can for now. */
  onRest(): void;
}

export class Northbound {
  readonly guard: Guard;
  readonly reconciler: Reconciler;
  /** What last went wrong, until a round goes right. */
  problem: string | undefined;
  readonly #options: NorthboundOptions;
  readonly #wakeup = new Wakeup();

  constructor(options: NorthboundOptions) {
    const { replica, feed, onPort } = options;
    this.#options = options;
    this.reconciler = new Reconciler({
      ...options,
      commit: (operations) => this.guard.commit(operations, feed.position?.mark),
    });
    this.guard = new Guard({
      ...options,
      global: () => this.global,
      plan: () => {
        const { inserts, updates, deletes } = this.reconciler.plan(0);
        return { inserts, updates, deletes };
      },
      strayGroups: () => strayGroups(this.reconciler.matching),
      onProgress: () => this.#wakeup.wake(),
    });
    replica.onChange = (row, changed) => {
      if (row.table.name in ovnTables) this.reconciler.matching.rowChanged(row, changed);
      if (row.table.name === PORTS) onPort(String(row.atom("name")));
      this.#wakeup.wake();
    };
    this.unitsChanged(feed.units.keys());
  }

  get global(): Row | undefined {
    return this.#options.replica.rowsOf("NB_Global")[0];
  }

  get schemaVersion(): string {
    return this.#options.replica.schema.version;
  }

  isUp(port: string): boolean {
    return [...this.reconciler.matching.found.withKey(PORTS, port)].some(
      (row) => row.atom("up") === true && row.atom("enabled") !== false,
    );
  }

  unitsChanged(ids: Iterable<string>): void {
    for (const id of ids) this.reconciler.matching.wanted.replace(id, this.#options.feed.units.get(id));
    this.#wakeup.wake();
  }

  /** Resolves when the connection has ended. */
  async run(): Promise<void> {
    const { connection, log, onRest } = this.#options;
    void connection.ended.then(() => this.#wakeup.wake());
    while (connection.isOpen) {
      try {
        await this.#work();
      } catch (error) {
        if (!(error instanceof OvsdbError || error instanceof CommandFailure)) throw error;
        if (!connection.isOpen) return;
        const problem = `Cannot write to OVN. ${error instanceof OvsdbError ? error.message : causeOf(error)}`;
        if (problem !== this.problem) log.warn(problem);
        this.problem = problem;
      }
      onRest();
      await this.#wakeup.sleep(IDLE_MS);
    }
  }

  async #work(): Promise<void> {
    const { feed, reportOnly } = this.#options;
    if (!feed.position) return;
    if (!reportOnly) await this.guard.advance();
    while (this.guard.mayWrite && (await this.reconciler.step()));
    this.reconciler.review();
    // With no row to write, the database would stay unmarked, and open to another control plane.
    if (this.guard.mayWrite && !this.guard.isMarked) await this.guard.commit([], feed.position.mark);
    if (this.guard.mayWrite || this.guard.isStandby) this.problem = undefined;
  }
}

/** What the bridge says of its work on OVN. */
import type { CommandResult } from "../../src/bridges/protocol/commands.ts";
import type { Log } from "../log.ts";
import { type Change, describe } from "./change.ts";
import type { Northbound } from "./northbound.ts";

const MAX_LISTED = 20;

export type Status = CommandResult<"ovn.status">;

export class Repairs {
  count = 0;
  /** The newest first. */
  last: Status["lastRepairs"] = [];
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  add(change: Change): void {
    const { action, table, key, unit, columns } = describe(change);
    this.count++;
    this.last = [{ action, table, key, unit, columns, at: Date.now() }, ...this.last].slice(0, MAX_LISTED);
    this.#log.info("Repaired drift in OVN", { action, table, key });
  }
}

export function stateOf(
  north: Northbound | undefined,
  isLoaded: boolean,
  reportOnly: boolean,
): Status["state"] {
  if (!north) return "connecting";
  if (north.guard.refusal !== undefined) return "halted";
  if (north.guard.isStandby) return "standby";
  if (reportOnly && isLoaded) return "report-only";
  return north.guard.mayWrite ? "writing" : "loading";
}

const NORTHD_BEHIND =
  "ovn-northd has missed heartbeats, so changes do not reach the chassis. Check that it is running.";

export function warningsOf({ reconciler, schemaVersion, global }: Northbound): string[] {
  const missed = Number(global?.atom("nb_cfg") ?? 0) - Number(global?.atom("sb_cfg") ?? 0);
  const { planner, matching } = reconciler;
  const lacking = [...planner.lacking].map(
    (name) => `${name} is left out: schema ${schemaVersion} or this bridge lacks it. Upgrade the older one.`,
  );
  const kept = [...planner.kept].map(
    (row) =>
      `${row.table.name} ${matching.found.keyOf(row)} is no longer wanted, but stays until the rows that others attached to it are removed.`,
  );
  return [missed > 1 ? [NORTHD_BEHIND] : [], lacking, reconciler.refusals, kept].flatMap((each) =>
    each.slice(0, MAX_LISTED),
  );
}

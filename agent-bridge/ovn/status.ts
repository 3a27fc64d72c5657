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

export function warningsOf({ reconciler, schemaVersion }: Northbound): string[] {
  const { planner, matching } = reconciler;
  const lacking = [...planner.lacking].map(
    (name) => `${name} is left out: schema ${schemaVersion} or this bridge lacks it. Upgrade the older one.`,
  );
  const kept = [...planner.kept].map(
    (row) =>
      `${row.table.name} ${matching.found.keyOf(row)} is no longer wanted, but stays until the rows that others attached to it are removed.`,
  );
  return [lacking, reconciler.refusals, kept].flatMap((each) => each.slice(0, MAX_LISTED));
}

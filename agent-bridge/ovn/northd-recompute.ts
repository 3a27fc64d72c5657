/**
 * ovn-northd 26.03.0 and 26.03.1 abort when one run sees a switch or router go and another come, which may be
 * from different transactions. A run that recomputes everything is safe. northd makes one when its version in
 * `NB_Global.options` is not its own, and puts the version right.
 */
import { randomUUID } from "node:crypto";
import type { Change } from "./change.ts";
import { settingKey } from "./operations.ts";
import type { Operation } from "./ovsdb/connection.ts";
import type { Replica } from "./ovsdb/replica.ts";

export const NORTHD_VERSION = "northd_internal_version";
const AFFECTED = /^26\.03\.[01]-\S*/;

const isOfDatapath = ({ table }: Change) => ["Logical_Switch", "Logical_Router"].includes(table.name);

/** What a transaction must also do. `repairs` are among its `changes`: one that inserts follows another's deletion. */
export function recomputeFor(replica: Replica, changes: Change[], repairs: Change[]): Operation[] {
  const [global] = replica.rowsOf("NB_Global");
  const has = (some: Change[], action: Change["action"]) =>
    some.some((change) => change.action === action && isOfDatapath(change));
  if (!global || !(has(changes, "delete") || has(repairs, "insert"))) return [];
  const [version] = AFFECTED.exec(global.texts("options")[NORTHD_VERSION] ?? "") ?? [];
  // A new value each time, or northd's correction of the last one could hide this one from it.
  return version
    ? [settingKey(global, "options", NORTHD_VERSION, `${version} recompute ${randomUUID()}`)]
    : [];
}

/**
 * ovn-northd 26.03.0 and 26.03.1 abort when one run sees a switch or router go and another come, which may be
 * from different transactions. A run that recomputes everything is safe. northd makes one when its version in
 * `NB_Global.options` is not its own, and puts the version right.
 */
import { randomUUID } from "node:crypto";
import { settingKey } from "./operations.ts";
import type { Operation } from "./ovsdb/connection.ts";
import type { Row } from "./ovsdb/replica.ts";

export const NORTHD_VERSION = "northd_internal_version";
const AFFECTED = /^26\.03\.[01]-\S*/;

const deletesDatapath = ({ op, table }: Operation) =>
  op === "delete" && (table === "Logical_Switch" || table === "Logical_Router");

/** What a transaction with these operations must also do. */
export function recomputeFor(operations: Operation[], global: Row): Operation[] {
  if (!operations.some(deletesDatapath)) return [];
  const [version] = AFFECTED.exec(global.texts("options")[NORTHD_VERSION] ?? "") ?? [];
  // A new value each time, or northd's correction of the last one could hide this one from it.
  return version
    ? [settingKey(global, "options", NORTHD_VERSION, `${version} recompute ${randomUUID()}`)]
    : [];
}

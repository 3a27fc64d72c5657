/** Removes own rows that nothing wants, without taking another's rows with them. */
import type { Claim } from "../../src/bridges/protocol/ovn.ts";
import { type Change, unlink } from "./change.ts";
import { mayUnlink } from "./compare.ts";
import type { Matching } from "./matching.ts";
import type { Row } from "./ovsdb/replica.ts";
import { holdsChildren } from "./ovsdb/schema.ts";

export function isStray(matching: Matching, row: Row): boolean {
  const { found } = matching;
  return found.keyOf(row) !== undefined && !matching.itemOf(row) && found.isOurs(row);
}

/** Keeps a claim within the limit on a request. Those that are adopted make room in the next. */
const MOST_GROUPS = 5000;

export function strayGroups(matching: Matching): Claim["groups"] {
  const { found } = matching;
  return found.replica
    .rowsOf("HA_Chassis_Group")
    .filter((group) => isStray(matching, group))
    .slice(0, MOST_GROUPS)
    .map((group) => ({
      name: String(group.atom("name")),
      chassis: [...found.targetsOf(group, holdsChildren)].flatMap((member): [string, number][] =>
        member ? [[String(member.atom("chassis_name")), Number(member.atom("priority") ?? 0)]] : [],
      ),
    }));
}

/** Whether deleting it would delete another's row, such as an operator's port on our switch, or break one. */
export function isNeededByOthers({ found }: Matching, row: Row): boolean {
  if (!row.table.root) return false;
  for (const child of found.targetsOf(row, holdsChildren)) if (!found.isOurs(child)) return true;
  for (const [source, column] of found.replica.referencesTo(row))
    if (column.refers?.strong && !found.isOurs(source)) return true;
  return false;
}

/** ovsdb-server 3.1 can leave a weak reference to a deleted row, if the same transaction edits its holder. */
function leftovers({ found }: Matching, gone: Row): Change | undefined {
  const { table, uuid } = gone;
  const edits = [...found.replica.referencesTo(gone)]
    .filter(([source]) => found.isOurs(source))
    .map(([source, column]) => unlink(source, column, uuid));
  return edits.length > 0
    ? { subject: gone, action: "update", table, key: uuid, row: uuid, edits }
    : undefined;
}

export function removal(matching: Matching, row: Row): Change | undefined {
  if (!matching.found.replica.row(row.uuid)) return leftovers(matching, row);
  if (!isStray(matching, row)) return undefined;
  const { found } = matching;
  const { table, uuid } = row;
  const change = { subject: row, table, key: found.keyOf(row) ?? "", row: uuid };
  const stays = isNeededByOthers(matching, row);
  // A wanted child that was moved here is moved back first, or it would be collected.
  if (!stays && [...found.targetsOf(row, holdsChildren)].some((child) => matching.itemOf(child)))
    return undefined;
  const edits = [...found.replica.referencesTo(row)]
    .filter(
      ([source, column]) => (stays || column.refers?.strong) && mayUnlink(matching, source, column, row),
    )
    .map(([source, column]) => unlink(source, column, uuid));
  if (!stays) return { ...change, action: "delete", edits };
  return edits.length > 0 ? { ...change, action: "update", edits } : undefined;
}

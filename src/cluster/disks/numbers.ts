/** Picks DRBD's ports and minors. They are held once their instance is saved. */
import { sql } from "drizzle-orm";
import { refused } from "../conventions/errors.ts";
import { claims } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { minorsOn } from "./disk-schema.ts";

/** One plan may make several instances before any is saved. */
const takenInPlan = new WeakMap<PlanContext, Map<string, Set<number>>>();

async function takenFrom(context: PlanContext, pool: string): Promise<Set<number>> {
  const pools = takenInPlan.get(context) ?? new Map<string, Set<number>>();
  takenInPlan.set(context, pools);
  const taken =
    pools.get(pool) ??
    (await context.db.get({
      statement: sql`select json_group_array(cast(value as integer)) as held from ${claims} where pool = ${pool}`,
      decode: ([row]) => new Set<number>(JSON.parse(String(row?.held))),
    }));
  pools.set(pool, taken);
  return taken;
}

async function take(context: PlanContext, pool: string, first: number, last: number, what: string) {
  const taken = await takenFrom(context, pool);
  const step = Math.sign(last - first);
  for (let number = first; number !== last + step; number += step) {
    if (taken.has(number)) continue;
    taken.add(number);
    return number;
  }
  throw refused("insufficient_resources", `No DRBD ${what} is free`);
}

/** From the top of upstream's range, since consoles take theirs from the bottom. */
export const takePort = (context: PlanContext) => take(context, "port", 14999, 11000, "port");

export const takeMinor = (context: PlanContext, node: string) =>
  take(context, minorsOn(node), 0, 4095, "minor");

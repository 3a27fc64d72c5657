/** One batch of an import is one change, which also makes Rackwire only observe. */
import type * as v from "valibot";
import { change } from "../db/change.ts";
import { beginObserving } from "../epoch/interface.ts";
import { ApiError, conflict, invalid, notFound } from "../errors.ts";
import type { Call } from "../http/route.ts";
import { ownValue } from "../json.ts";
import type { BatchAnswer, importBatch } from "./batch-schema.ts";
import type { Importer } from "./interface.ts";
import { Planned } from "./planned.ts";

/** Leaves an invocation enough queries to send the batch again, or to plan it again. */
const MAX_WRITES = 400;

export function runBatch(
  call: Call,
  { cause, kinds }: Importer,
  { kind, items, dry_run, assumed }: v.InferOutput<typeof importBatch>,
): Promise<BatchAnswer> {
  const planner = ownValue(kinds, kind);
  if (!planner) throw notFound(`There is no such kind. They are: ${Object.keys(kinds).join(", ")}.`);
  if (!dry_run && Object.keys(assumed).length > 0) throw invalid("Only a dry run can assume anything.");

  return change<BatchAnswer>(call, async () => {
    const planned = new Planned(assumed);
    const {
      outcomes,
      writes,
      entries,
      nudges,
      notes = [],
      prepare,
    } = await planner(call, { items, planned });
    if (writes.length > (items.length > 1 ? MAX_WRITES : 2 * MAX_WRITES))
      throw new ApiError(413, "It takes more statements than one change may have.");
    const result = {
      items: outcomes,
      notes,
      facts: dry_run ? Object.fromEntries(planned.facts) : {},
      asked: dry_run ? [...planned.asked] : [],
    };
    if (dry_run || (writes.length === 0 && entries.length === 0)) return { writes: [], entries: [], result };
    await prepare?.();
    const observing = beginObserving(cause);
    return {
      writes: [...observing.writes, ...writes],
      entries: [...observing.entries, ...entries],
      nudges: nudges ?? true,
      result,
      onDuplicate: (columns) => conflict(`Rackwire has another with the same ${columns}.`),
    };
  });
}

import type { BatchPlanner } from "../../imports/interface.ts";
import { compilePredicate } from "../filters/matching.ts";
import { ruleEntry } from "../filters/saving.ts";
import { filterRules } from "../filters/store.ts";
import { lastJobNumber } from "../jobs/store.ts";
import { carryEach } from "./carrying.ts";
import { filterDocument } from "./document-schema.ts";

export const importFilters: BatchPlanner = async (call, batch) => {
  const [all, lastJob] = await call.db.read(filterRules.all(), lastJobNumber());
  return carryEach(call, batch, filterDocument, (document, _losses, isOpen) => {
    for (const predicate of document.predicates) compilePredicate(predicate);
    const stored = all.find(({ uuid }) => uuid === document.uuid);
    // Rackwire numbers its jobs anew, and a rule for the jobs to come must not wait for Ganeti's count.
    const isRebased = document.predicates.some(
      ([subject, test]) => subject === "jobid" && JSON.stringify(test).includes('"watermark"'),
    );
    const values = { ...document, ...(isRebased && { watermark: stored?.watermark ?? lastJob }) };
    if (!stored) {
      const row = filterRules.build(values);
      const reason = isRebased ? "Its watermark is now Rackwire's last job." : undefined;
      return {
        writes: [filterRules.insert(row)],
        entries: [ruleEntry("create", row)],
        outcome: "created",
        reason,
      };
    }
    if (filterRules.changed(stored, { ...stored, ...values }).length === 0) return { outcome: "unchanged" };
    if (!isOpen) return { outcome: "kept", reason: "Rackwire has taken it over." };
    const { row, writes } = filterRules.update(stored, values);
    return { writes, entries: [ruleEntry("update", row)], outcome: "updated" };
  });
};

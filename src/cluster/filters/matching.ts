/** Which filter rule applies to a job. */
import { ApiError } from "../../errors.ts";
import { isJsonObject } from "../../json.ts";
import type { Job } from "../jobs/store.ts";
import type { Reason } from "../jobs/stored-work.ts";
import { compileFilter } from "../query/filter.ts";
import type { Predicate, Rule } from "./store.ts";

export type Candidate = Pick<Job, "number" | "ops">;

const isReason = (entry: unknown): entry is Reason => Array.isArray(entry) && typeof entry[1] === "string";

export const reasonsOf = ({ ops }: Candidate): Reason[] =>
  ops.flatMap((op) => op.input.reason).filter(isReason);

/** A predicate holds if its expression is true of any one of these. Any name can be an opcode's field. */
const SUBJECTS: Record<Predicate[0], { fields?: string[]; of(job: Candidate): unknown[] }> = {
  jobid: { fields: ["id"], of: (job) => [{ id: job.number }] },
  opcode: { of: (job) => job.ops.map((op) => op.input) },
  reason: {
    fields: ["source", "reason", "timestamp"],
    of: (job) => reasonsOf(job).map(([source, reason, timestamp]) => ({ source, reason, timestamp })),
  },
};

const valueAt = (item: unknown, dotted: string): unknown =>
  dotted
    .split(".")
    .reduce(
      (inner, key) => (isJsonObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
      item,
    );

/** A term's value is its third part. */
const withWatermark = (expression: unknown, watermark: number | string): unknown =>
  JSON.parse(JSON.stringify(expression), (key, value) =>
    key === "2" && value === "watermark" ? watermark : value,
  );

/** Throws a 400 if the predicate is malformed. */
export function compilePredicate(
  [subject, expression]: Predicate,
  watermark = 0,
): (job: Candidate) => boolean {
  const { fields, of } = SUBJECTS[subject];
  const named = new Set<string>();
  const operandNamed = (name: string) => {
    named.add(name);
    return fields?.includes(name) === false ? undefined : { get: (item: unknown) => valueAt(item, name) };
  };
  const filled = withWatermark(expression, subject === "jobid" ? watermark : "watermark");
  const passes = compileFilter(filled, operandNamed, { lenient: true });
  const hasFields = (item: unknown) => [...named].every((name) => valueAt(item, name) !== undefined);
  return (job) => of(job).some((item) => hasFields(item) && passes(item));
}

function matches({ predicates, watermark }: Rule, job: Candidate): boolean {
  try {
    return predicates.every((predicate) => compilePredicate(predicate, watermark)(job));
  } catch (error) {
    // A rule that takes too much work must not stop the queue.
    if (error instanceof ApiError) return false;
    throw error;
  }
}

export const applyingRule = (ordered: Rule[], job: Candidate): Rule | undefined =>
  ordered.find((rule) => rule.action !== "CONTINUE" && matches(rule, job));

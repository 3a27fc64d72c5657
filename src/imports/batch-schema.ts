/** What `rackwire import` posts, and what it is told. Both ends use these. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../json.ts";

export const IMPORT_PATH = "/rackwire/v1/import";
export const SOURCES = ["ironic", "neutron", "ganeti", "keystone"] as const;
export type SourceName = (typeof SOURCES)[number];

export const MAX_BATCH_ITEMS = 100;
export const MAX_BATCH_BYTES = 4 * 1024 * 1024;

const jsonObject = v.custom<JsonObject>(isJsonObject, "expected an object");

export const importBatch = v.strictObject({
  kind: v.string(),
  /** The source's own documents. */
  items: v.pipe(v.array(jsonObject), v.maxLength(MAX_BATCH_ITEMS)),
  dry_run: v.optional(v.boolean(), false),
  /** In a dry run, those facts of earlier batches that this one has asked for. */
  assumed: v.optional(jsonObject, {}),
});

/** `kept` differs from the source, and stays as Rackwire has it. `skipped` is not carried. */
export const OUTCOMES = ["created", "updated", "unchanged", "kept", "skipped"] as const;

const outcome = v.object({
  id: v.string(),
  name: v.optional(v.nullable(v.string())),
  outcome: v.picklist(OUTCOMES),
  /** Why it was kept or skipped. With another outcome, a remark. Never a secret. */
  reason: v.optional(v.string()),
  /** The parts that were not carried. */
  dropped: v.optional(v.array(v.object({ field: v.string(), reason: v.string() }))),
});

export const batchAnswer = v.object({
  items: v.array(outcome),
  notes: v.array(v.string()),
  /** In a dry run: what later batches may assume, and what this one looked for in vain. */
  facts: jsonObject,
  asked: v.array(v.string()),
});

export type Outcome = v.InferOutput<typeof outcome>;
export type Dropped = NonNullable<Outcome["dropped"]>[number];
export type BatchAnswer = v.InferOutput<typeof batchAnswer>;

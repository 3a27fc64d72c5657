/** The answers of the epoch's routes, for their OpenAPI descriptions and for `rackwire resume`. */
import * as v from "valibot";

const maybeText = v.nullable(v.string());
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const node = { uuid: v.string(), name: maybeText, provision_state: v.string() };

export const EPOCH_PATH = "/rackwire/v1/epoch";

/** All but `observing` and `sequence` are null if nothing was ever restored or imported. */
export const shownEpoch = v.object({
  observing: v.boolean(),
  id: maybeText,
  cause: maybeText,
  began_at: maybeText,
  resumed_at: maybeText,
  /** The end of the change log. */
  sequence: count,
});

const difference = v.object({ action: v.string(), table: v.string(), key: v.string() });

export const shownPlan = v.object({
  work: v.array(v.object({ ...node, kind: v.string(), step: v.string(), steps_left: count })),
  guests: v.array(v.object({ name: v.string(), action: v.string(), host: v.string() })),
  jobs: v.array(v.object({ id: count, status: v.string(), summary: v.string() })),
  chores: v.array(v.object({ host: v.string(), commands: count })),
  dhcp: v.array(v.object({ bridge: v.string(), addresses: count, discovery: v.boolean() })),
  fences: v.array(v.object({ bridge: v.string(), nodes: count })),
  ovn: v.nullable(
    v.object({
      database: v.string(),
      inserts: count,
      updates: count,
      deletes: count,
      differences: v.array(difference),
    }),
  ),
  webhooks: v.array(v.object({ name: v.string(), entries: count })),
  unknown: v.array(v.string()),
});

/** `found` is null, and `problem` says why, if the BMC could not be read. */
export const shownPower = v.object({
  machines: v.array(v.object({ ...node, recorded: maybeText, found: maybeText, problem: maybeText })),
  next: maybeText,
});

export const resumption = v.strictObject({
  /** Of the epoch whose plan was read. */
  id: v.string(),
  /** The epoch's, from before the plan was read. An import after it is not in that plan. */
  sequence: v.optional(count),
  /** The OVN plan that was read. Without it, the stop guard has the last word. */
  ovn: v.optional(v.strictObject({ database: v.string(), updates: count, deletes: count })),
  /** Nodes whose work is to end where it stands. */
  abandon: v.optional(v.pipe(v.array(v.pipe(v.string(), v.uuid())), v.maxLength(200)), []),
});

export type ShownEpoch = v.InferOutput<typeof shownEpoch>;
export type ShownPlan = v.InferOutput<typeof shownPlan>;
export type Resumption = v.InferOutput<typeof resumption>;

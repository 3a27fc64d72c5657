/** An event, as the list, the stream, timelines and webhooks give it. */
import * as v from "valibot";

const textOrNull = v.nullable(v.string());

export const eventSchema = v.object({
  /** Its place in the log, and the cursor after it. */
  id: v.pipe(v.number(), v.integer()),
  type: v.string(),
  time: v.pipe(v.string(), v.isoTimestamp()),
  resource_id: v.string(),
  resource_name: textOrNull,
  related_id: textOrNull,
  projects: v.array(v.string()),
  actor: textOrNull,
  actor_name: textOrNull,
  request_id: v.string(),
  summary: v.string(),
  level: v.picklist(["info", "warning", "error"]),
  payload: v.record(v.string(), v.unknown()),
});

export type Event = v.InferOutput<typeof eventSchema>;

export const pageSchema = v.object({
  events: v.array(eventSchema),
  next: textOrNull,
  cursor: v.pipe(v.number(), v.integer()),
});

export const timelineSchema = v.object({
  subject: v.object({ kind: v.picklist(["node", "port", "instance"]), id: v.string(), name: textOrNull }),
  ...pageSchema.entries,
});

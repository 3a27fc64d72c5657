/** The query parameters of the events' routes. */
import * as v from "valibot";
import { pageLimit, wholeNumber } from "../http/query-schema.ts";

const MOST_TYPES = 20;

const id = v.optional(v.pipe(v.string(), v.nonEmpty("expected a value"), v.maxLength(255)));

const TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+ -]\d\d:\d\d)?)?$/;
const NOT_A_TIME = "expected a time such as 2026-01-31T12:00:00Z";

/** A time with no zone is in UTC. An unescaped `+` arrives as a space. */
function parseTime(text: string): number {
  const day = text.slice(0, 10);
  // The parser would take February 31 for a day in March.
  const isDay = !Number.isNaN(Date.parse(day)) && new Date(day).toISOString().startsWith(day);
  return isDay ? Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text.replace(" ", "+")) : Number.NaN;
}

const time = v.optional(
  v.pipe(v.string(), v.regex(TIME, NOT_A_TIME), v.transform(parseTime), v.finite(NOT_A_TIME)),
);

const typePattern = v.pipe(
  v.string(),
  v.regex(/^([\w.-]{1,100}\*?|\*)$/, "expected event types, such as port.create.end or baremetal.node.*"),
);

const filters = {
  type: v.optional(
    v.pipe(
      v.string(),
      v.transform((text) => text.split(",").map((each) => each.trim())),
      v.array(typePattern),
      v.maxLength(MOST_TYPES, `expected at most ${MOST_TYPES} types`),
    ),
  ),
  resource_id: id,
  request_id: id,
  actor: id,
  project_id: id,
};

const paging = {
  after: v.optional(wholeNumber),
  before: v.optional(wholeNumber),
  order: v.optional(v.picklist(["asc", "desc"])),
  limit: pageLimit,
  since: time,
  until: time,
};

export const listQuery = v.strictObject({ ...filters, ...paging });
export const streamQuery = v.strictObject({ ...filters, after: paging.after });

export type ListQuery = v.InferOutput<typeof listQuery>;
export type Filters = Partial<Pick<ListQuery, keyof typeof filters | "since" | "until">>;

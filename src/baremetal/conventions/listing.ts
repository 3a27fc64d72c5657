/** Ironic's lists: filters, sorting, `fields`, `detail`, markers and `next` links, by a resource's definition. */
import { type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { invalid, notFound } from "../../errors.ts";
import { json, type OpenCall } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Page, PageRequest } from "../../resources/page.ts";
import type { Resource } from "../../resources/resource.ts";
import { toStored } from "../../resources/table.ts";
import { type Argument, anyText, queryArguments } from "./arguments.ts";
import { boolean, integer, uuid } from "./scalars.ts";
import { requireVersion } from "./versions.ts";
import { fieldsArgument, refuseFieldsWithDetail, type Selection, select } from "./view.ts";

const MAX_LIMIT = 1000;
export const DETAIL_SINCE = 43;

/** A query argument that parses to a condition on rows. */
export type Filter = Argument<SQL | undefined>;

export const filter = <Value>(
  schema: v.GenericSchema<unknown, Value>,
  since: number,
  condition: (value: Value) => SQL | undefined,
): Filter => ({ schema: v.pipe(schema, v.transform(condition)), since });

export function fieldFilters<Own extends Fields>(resource: Resource<Own>): Record<string, Filter> {
  const filters: Record<string, Filter> = {};
  for (const [name, field] of resource.entries) {
    if (field.filter === undefined) continue;
    const equals = (value: unknown) => sql`${sql.identifier(name)} = ${toStored(field, value)}`;
    filters[name] = filter(field.input ?? v.string(), field.filter, equals);
  }
  return filters;
}

export interface Listing {
  page: PageRequest;
  /** The field that markers name. */
  key: string;
  /** The fields that the view has to show. */
  selection: Selection;
  /** Whether every field is shown, rather than some. */
  whole: boolean;
}

interface ListOptions {
  /** For the `/detail` form of a route. */
  detail?: boolean;
  /** The first version that has `?detail=`, if not the usual one. */
  detailSince?: number | undefined;
  /** Beyond those that the fields declare. */
  filters?: Record<string, Filter> | undefined;
  /** Stored fields that the view needs, whichever are shown. */
  needs?: string[] | undefined;
  /** The only fields whose values the view changes. With it, a detailed list passes the others on as stored. */
  alters?: string[];
}

export const isSortable = ({ virtual, type }: Field): boolean => !virtual && type !== "json";

function checkSortKey<Own extends Fields>(resource: Resource<Own>, call: OpenCall, key: string): string {
  if (key === "id") return key;
  const field = resource.field(key);
  requireVersion(call, field?.since);
  if (!field || !isSortable(field)) {
    throw invalid(`The sort_key value ${key} is an invalid field for sorting`);
  }
  return key;
}

export const pagingArguments = ({ key }: { key: string }) => ({
  limit: { schema: v.pipe(integer, v.minValue(1, "Limit must be positive")) },
  marker: key === "uuid" ? { schema: uuid } : anyText,
  sort_key: anyText,
  sort_dir: { schema: v.picklist(["asc", "desc"], "Acceptable values are 'asc' or 'desc'") },
  fields: fieldsArgument,
  detail: { schema: boolean },
});

export function parseListing<Own extends Fields>(
  resource: Resource<Own>,
  call: OpenCall,
  options: ListOptions = {},
): Listing {
  const filters = { ...fieldFilters(resource), ...options.filters };
  const given = queryArguments(call, { ...filters, ...pagingArguments(resource) });
  if (
    given.detail !== undefined &&
    (options.detail || call.version < (options.detailSince ?? DETAIL_SINCE))
  ) {
    throw invalid(`Invalid query parameter ?detail=${given.detail} received.`);
  }
  const whole = Boolean(options.detail || given.detail);
  refuseFieldsWithDetail(whole, given.fields);
  const shown = select(resource, call.version, given.fields ?? (whole ? "all" : "summary"));
  const isVerbatim = ([name, { virtual, type }]: Selection[number]) =>
    whole && options.alters && !options.alters.includes(name) && !virtual && type !== "time";
  const selection = shown.filter((entry) => !isVerbatim(entry));

  const stored = selection.filter(([, field]) => !field.virtual).map(([name]) => name);
  // The arguments named in `filters` were parsed to conditions.
  const conditions = Object.keys(filters).map((name) => (given as JsonObject)[name] as SQL | undefined);
  const page: PageRequest = {
    filters: conditions,
    sortKey: checkSortKey(resource, call, given.sort_key ?? "id"),
    descending: given.sort_dir === "desc",
    marker: given.marker,
    limit: Math.min(given.limit ?? MAX_LIMIT, MAX_LIMIT),
    columns: [...new Set([resource.key, ...stored, ...(options.needs ?? [])])],
    verbatim: shown.filter(isVerbatim).map(([name]) => name),
  };
  return { page, key: resource.key, selection, whole };
}

interface Collection<Row> {
  /** As in `nodes`. */
  name: string;
  /** As in `Node`, for the error about a marker that does not exist. */
  noun: string;
  view(row: Row): unknown;
}

/** Answers with a page that `pageQueries` read. Its `next` link keeps every argument of the request. */
export function answerPage<Row extends JsonObject>(
  call: OpenCall,
  { page, key }: Listing,
  [{ rows, members, full }, markerExists]: [Page<Row>, boolean],
  { name, noun, view }: Collection<Row>,
): Response {
  if (!markerExists) throw notFound(`${noun} ${page.marker} could not be found.`);
  const next = new URL(call.url);
  next.searchParams.set("limit", String(page.limit));
  next.searchParams.set("marker", String(rows.at(-1)?.[key]));
  if (!page.verbatim?.length) return json({ [name]: rows.map(view), next: full ? next.href : undefined });
  const items = rows.map((row, at) => `{${members[at]}${JSON.stringify(view(row)).slice(1)}`);
  const rest = full ? `,"next":${JSON.stringify(next.href)}` : "";
  return new Response(`{"${name}":[${items.join(",")}]${rest}}`, {
    headers: { "Content-Type": "application/json" },
  });
}

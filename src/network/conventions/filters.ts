/** A list's query parameters as SQL conditions. */
import { and, type SQL, sql } from "drizzle-orm";
import { broad } from "../../db/planning.ts";
import { invalid } from "../../errors.ts";
import type { Field } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import type { Collection, Session } from "./definition.ts";
import { invalidInput } from "./errors.ts";
import { equalsOneOf, equalsText } from "./matching.ts";
import { column, expressionsOf } from "./reading.ts";
import { toBoolean, toInteger } from "./scalars.ts";

const NOT_FILTERS = ["fields", "sort_key", "sort_dir", "limit", "marker", "page_reverse"];

type Filter = (values: string[], session: Session) => SQL | undefined;

function toTime(text: string): number {
  const time = /^\d{4}-\d\d/.test(text)
    ? Date.parse(/[T ][\d:.]+$/.test(text) ? `${text}Z` : text)
    : Number.NaN;
  if (Number.isNaN(time))
    throw invalidInput("The input changed_since must be in the following format: YYYY-MM-DDTHH:MM:SSZ");
  return time;
}

function tagFilters(tags: SQL): Record<string, Filter> {
  const filter = (test: (held: SQL, wanted: number) => SQL) => (values: string[]) => {
    const wanted = [...new Set(values.flatMap((value) => value.split(",")))];
    return test(
      sql`(select count(*) from json_each(${tags}) as tag where ${isAmong(sql`tag.value`, wanted)})`,
      wanted.length,
    );
  };
  return {
    tags: filter((held, wanted) => sql`${held} = ${wanted}`),
    "tags-any": filter((held) => sql`${held} > 0`),
    "not-tags": filter((held, wanted) => sql`${held} < ${wanted}`),
    "not-tags-any": filter((held) => sql`${held} = 0`),
  };
}

function equalsAny(name: string, value: SQL, { type }: Field, values: string[]): SQL {
  if (type === "boolean")
    return equalsOneOf(
      value,
      values.map((text) => Number(toBoolean(text))),
    );
  if (type === "integer") return equalsOneOf(value, values.map(toInteger));
  if (name === "project_id") return broad(equalsOneOf(value, values));
  return name === "name" ? equalsText(value, values) : equalsOneOf(value, values);
}

function filtersOf(session: Session, of: Collection): Map<string, Filter> {
  const { attributes, hooks } = session.registry.shapeOf(of);
  const expressions = expressionsOf(session, of);
  const filters: Record<string, Filter> = attributes.has("tags") ? tagFilters(column(of, "tags")) : {};
  for (const [attribute, { name, field }] of attributes) {
    const value = expressions[name];
    if (field.filterable && value) filters[attribute] = (values) => equalsAny(name, value, field, values);
  }
  if (attributes.has("updated_at")) {
    filters.changed_since = ([since = ""]) => sql`${column(of, "updated_at")} >= ${toTime(since)}`;
  }
  for (const each of hooks) Object.assign(filters, each.filters);
  return new Map(Object.entries(filters));
}

/** Repeated values of one parameter are alternatives; different parameters must all hold. */
export function requestedFilter(session: Session, of: Collection): SQL | undefined {
  const { searchParams } = session.url;
  const filters = filtersOf(session, of);
  const names = [...new Set(searchParams.keys())].filter((name) => !NOT_FILTERS.includes(name));
  const unknown = names.filter((name) => !filters.has(name));
  if (unknown.length > 0) throw invalid(`['${unknown.join("', '")}'] is invalid attribute for filtering`);
  const conditions = names.map((name) => filters.get(name)?.(searchParams.getAll(name), session));
  return and(...conditions.map((condition) => condition && sql`(${condition})`));
}

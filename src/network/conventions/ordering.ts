/** A list's order and paging, as it was asked for and as keyset conditions. */
import { type SQL, sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import type { Collection, Session } from "./definition.ts";
import { badRequest } from "./errors.ts";
import { column, expressionsOf } from "./reading.ts";

export interface SortKey {
  value: SQL;
  descending: boolean;
  /** Without a case for nulls, an index leads straight to a marker. */
  neverNull?: boolean;
}

export interface Paging {
  /** Infinite if there is none. */
  limit: number;
  marker: string | null;
  reverse: boolean;
}

export function requestedPaging({ url: { searchParams } }: Session): Paging {
  const text = searchParams.get("limit") ?? "0";
  if (!/^\d{1,15}$/.test(text))
    throw badRequest("limit", `Limit must be an integer 0 or greater and not '${text}'`);
  if (Number(text) === 0) return { limit: Number.POSITIVE_INFINITY, marker: null, reverse: false };
  const reverse = searchParams.get("page_reverse")?.toLowerCase() === "true";
  return { limit: Number(text), marker: searchParams.get("marker") || null, reverse };
}

/** The last key is unique. A list that is neither sorted nor paged is in the order of creation. */
export function requestedOrder(session: Session, of: Collection, { limit }: Paging): SortKey[] {
  const [keys = [], directions = []] = ["sort_key", "sort_dir"].map((name) =>
    session.url.searchParams.getAll(name).filter(Boolean),
  );
  if (keys.length !== directions.length) throw invalid("The number of sort_keys and sort_dirs must be same");
  const { attributes } = session.registry.shapeOf(of);
  const expressions = expressionsOf(session, of);
  const order = new Map<string, SortKey>();
  for (const [index, key] of keys.entries()) {
    const { name = "", field } = attributes.get(key) ?? {};
    const [value, direction] = [expressions[name], directions[index]];
    if (!field?.sortable || !value) throw invalid(`['${key}'] is invalid attribute for sort_keys`);
    if (direction !== "asc" && direction !== "desc") {
      throw invalid(`['${direction}'] is invalid value for sort_dirs, valid value is 'asc' and 'desc'`);
    }
    if (!order.has(name))
      order.set(name, { value, descending: direction === "desc", neverNull: name === "uuid" });
  }
  const last = keys.length === 0 && !Number.isFinite(limit) ? "id" : "uuid";
  if (!order.has(last)) order.set(last, { value: column(of, last), descending: false, neverNull: true });
  return [...order.values()];
}

export const reversed = (keys: SortKey[]): SortKey[] =>
  keys.map((key) => ({ ...key, descending: !key.descending }));

export const orderBy = (keys: SortKey[]): SQL =>
  sql`order by ${sql.join(
    keys.map(({ value, descending }) => (descending ? sql`${value} desc` : value)),
    sql`, `,
  )}`;

/** A row's place in the order, as JSON. */
export const placeOf = (keys: SortKey[]): SQL =>
  sql`json_array(${sql.join(
    keys.map(({ value }) => value),
    sql`, `,
  )})`;

/** The rows after that place. SQLite sorts nulls first, and no comparison with them is true. */
export function after(keys: SortKey[], place: string): SQL {
  const marks: unknown[] = JSON.parse(place);
  const from = (index: number): SQL => {
    const [key, mark] = [keys[index], marks[index]];
    if (!key) return sql`false`;
    const { value, descending, neverNull } = key;
    const lower = neverNull ? sql`${value} < ${mark}` : sql`(${value} < ${mark} or ${value} is null)`;
    const earlier = mark === null ? sql`false` : lower;
    const later = mark === null ? sql`${value} is not null` : sql`${value} > ${mark}`;
    const beyond = descending ? earlier : later;
    return index === keys.length - 1
      ? beyond
      : sql`(${beyond} or (${value} is ${mark} and ${from(index + 1)}))`;
  };
  return from(0);
}

/** Lists: filters from the table of fields, and keyset paging, all in SQL. */
import { type SQL, sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { pageQueries } from "../../resources/page.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import { isOn } from "./input.ts";
import { listed, type Shown, view } from "./view.ts";

const MAX_PAGE = 1000;

export interface Listable<Own extends Fields> extends Shown<RowOf<Resource<Own>>> {
  resource: Resource<Own>;
  /** Filters beyond those on stored fields. */
  filters?: Record<string, (value: string) => SQL>;
}

export const unknownParameter = (name: string) => invalid(`The query parameter ${name} is not supported.`);

function filter<Own extends Fields>(kind: Listable<Own>, name: string, value: string): SQL {
  const special = kind.filters && Object.hasOwn(kind.filters, name) && kind.filters[name];
  if (special) return special(value);
  const field = kind.resource.field(name);
  if (field?.filter === undefined) throw unknownParameter(name);
  return sql`${sql.identifier(name)} = ${field.type === "boolean" ? Number(isOn(value)) : value}`;
}

/** One page of the rows that are `visible` and pass the request's filters. */
export async function list<Own extends Fields>(call: Call, kind: Listable<Own>, visible: SQL | undefined) {
  const { limit = String(MAX_PAGE), marker, ...filters } = Object.fromEntries(call.url.searchParams);
  if (!/^[1-9]\d*$/.test(limit)) throw invalid("The limit must be a positive whole number.");
  const [page, markerExists] = await call.db.read(
    ...pageQueries(kind.resource, {
      visible,
      filters: Object.entries(filters).map(([name, value]) => filter(kind, name, value)),
      sortKey: "id",
      descending: false,
      marker,
      limit: Math.min(Number(limit), MAX_PAGE),
    }),
  );
  if (!markerExists) throw invalid("The marker could not be found.");
  const items: JsonObject[] = page.rows.map((row) => view(call, kind, row));
  const next = new URL(call.url);
  next.searchParams.set("marker", String(items.at(-1)?.id));
  return listed(call, `${kind.name}s`, items, page.full ? next : null);
}

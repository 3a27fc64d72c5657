/** Lists of any length: read and sent a few hundred rows at a time, so that memory does not grow with them. */
import { and, type SQL, sql } from "drizzle-orm";
import { hasMany, unindexed } from "../../db/planning.ts";
import { streamedJson } from "../../http/streaming.ts";
import { readable } from "./authorising.ts";
import type { Collection, Session } from "./definition.ts";
import { requestedFilter } from "./filters.ts";
import { whereShown } from "./hidden.ts";
import {
  after,
  orderBy,
  type Paging,
  placeOf,
  requestedOrder,
  requestedPaging,
  reversed,
  type SortKey,
} from "./ordering.ts";
import { partsOf } from "./parts.ts";
import { column, visibleTo } from "./reading.ts";
import { viewsOf, wantedFields } from "./view.ts";

function linksOf({ url }: Session, { limit, reverse }: Paging, count: number, first?: string, last?: string) {
  const link = (rel: "next" | "previous", marker: string | undefined) => {
    const href = new URL(url);
    for (const name of ["marker", "page_reverse"]) href.searchParams.delete(name);
    if (marker) href.searchParams.set("marker", marker);
    if (rel === "previous") href.searchParams.set("page_reverse", "True");
    return { rel, href: href.href };
  };
  return [
    ...(count === limit || reverse ? [link("next", last)] : []),
    ...(count === limit || !reverse ? [link("previous", first)] : []),
  ];
}

/** The rows from the marker on or, in reverse, the page that ends just before it. */
async function pageOf(
  session: Session,
  of: Collection,
  where: SQL | undefined,
  keys: SortKey[],
  paging: Paging,
) {
  const { table } = of.resource;
  const walk = paging.reverse ? reversed(keys) : keys;
  let rest = where;
  if (paging.marker !== null) {
    const isMarker = and(sql`${column(of, "uuid")} = ${paging.marker}`, visibleTo(session, of));
    const [[marker] = []] = await session.db.batch([
      sql`select ${placeOf(keys)} as place from ${table} where ${isMarker}`,
    ]);
    if (marker) rest = and(where, after(walk, String(marker.place)));
    else if (!of.lenientMarker) throw of.notFound(paging.marker, session);
  }
  if (!paging.reverse) return rest;
  return sql`id in (select id from ${table} where ${rest ?? sql`true`} ${orderBy(walk)} limit ${paging.limit})`;
}

async function* bodyOf(
  session: Session,
  of: Collection,
  scope: SQL | undefined,
): AsyncGenerator<string, string> {
  const paging = requestedPaging(session);
  const keys = requestedOrder(session, of, paging);
  const { searchParams } = session.url;
  const shown = whereShown(session, of, [
    ...new Set([...searchParams.keys(), ...searchParams.getAll("sort_key")]),
  ]);
  const asked = and(scope, requestedFilter(session, of));
  const visible = visibleTo(session, of);
  const isPage = Number.isFinite(paging.limit) && !asked && !searchParams.has("sort_key");
  const walks = visible && isPage && (await session.db.get(hasMany(of.resource.table, visible)));
  const allowed = and(readable(session, of), ...shown);
  const wanted = and(asked, walks ? unindexed(visible) : visible, allowed && unindexed(allowed));
  const page = await pageOf(session, of, wanted, keys, paging);

  let text = `{"${of.plural}":[`;
  let [count, first, last]: [number, string?, string?] = [0];
  for await (const rows of partsOf(session, of, page, keys, paging.limit)) {
    if (count > 0) {
      yield text;
      text = ",";
    }
    text += JSON.stringify(await viewsOf(session, of, rows, wantedFields(session))).slice(1, -1);
    count += rows.length;
    first ??= rows[0]?.uuid;
    last = rows.at(-1)?.uuid;
  }
  const links = Number.isFinite(paging.limit)
    ? `,"${of.plural}_links":${JSON.stringify(linksOf(session, paging, count, first, last))}`
    : "";
  return `${text}]${links}}`;
}

/** Answers with the rows, among those of `scope`, that the request asks for and the caller may see. */
export const list = (session: Session, of: Collection, scope?: SQL): Promise<Response> =>
  streamedJson(session.requestId, bodyOf(session, of, scope));

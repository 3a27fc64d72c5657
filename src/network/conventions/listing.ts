/** Lists of any length: read and sent a few hundred rows at a time, so that memory does not grow with them. */
import { and, type SQL, sql } from "drizzle-orm";
import { logFault } from "../../context.ts";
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
import { column, expressionsOf, selection, visibleTo } from "./reading.ts";
import { viewsOf, wantedFields } from "./view.ts";

const ROWS_AT_ONCE = 500;
/** A part ends with the row that takes its lists and documents past this. */
const BYTES_AT_ONCE = 2_000_000;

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

/** Selects the first rows as `part_id`, each with the bytes of those before it, and of those and itself. */
function weighed(session: Session, of: Collection, where: SQL, keys: SortKey[], size: number): SQL {
  const { fields } = session.registry.shapeOf(of);
  const lengths = Object.entries(expressionsOf(session, of))
    .filter(([name]) => fields.get(name)?.type === "json")
    .map(([, value]) => sql` + ifnull(length(${value}), 0)`);
  const named = keys.map((key, at) => ({ ...key, value: sql.raw(`key_${at}`) }));
  const values = keys.map(({ value }, at) => sql`, ${value} as ${named[at]?.value}`);
  return sql`select part_id, sum(bytes) over ahead - bytes as bytes_before, sum(bytes) over ahead as bytes_so_far
    from (select id as part_id, 0${sql.join(lengths)} as bytes${sql.join(values)}
      from ${of.resource.table} where ${where} ${orderBy(named)} limit ${size})
    window ahead as (${orderBy(named)})`;
}

async function* bodyOf(
  session: Session,
  of: Collection,
  scope: SQL | undefined,
): AsyncGenerator<string, void> {
  const paging = requestedPaging(session);
  const keys = requestedOrder(session, of, paging);
  const { searchParams } = session.url;
  const shown = whereShown(session, of, [
    ...new Set([...searchParams.keys(), ...searchParams.getAll("sort_key")]),
  ]);
  const wanted = and(
    scope,
    requestedFilter(session, of),
    visibleTo(session, of),
    readable(session, of),
    ...shown,
  );
  const page = await pageOf(session, of, wanted, keys, paging);
  const { columns, decode } = selection(session, of);

  let text = `{"${of.plural}":[`;
  let [count, place, first, last]: [number, string?, string?, string?] = [0];
  for (;;) {
    const size = Math.min(ROWS_AT_ONCE, paging.limit - count);
    const where = and(page, place === undefined ? undefined : after(keys, place)) ?? sql`true`;
    const [raws = []] = await session.db.batch([
      sql`select ${columns}, ${placeOf(keys)} as list_place
        from (${weighed(session, of, where, keys, size)}) cross join ${of.resource.table} on id = part_id
        where bytes_before < ${BYTES_AT_ONCE} ${orderBy(keys)}`,
    ]);
    const rows = raws.map(decode);
    const views = await viewsOf(session, of, rows, wantedFields(session));
    text += (count > 0 && rows.length > 0 ? "," : "") + JSON.stringify(views).slice(1, -1);
    count += rows.length;
    first ??= rows[0]?.uuid;
    last = rows.at(-1)?.uuid ?? last;
    const isFull = rows.length === size || Number(raws.at(-1)?.bytes_so_far) >= BYTES_AT_ONCE;
    if (!isFull || count === paging.limit) break;
    place = String(raws.at(-1)?.list_place);
    yield text;
    text = "";
  }
  const links = Number.isFinite(paging.limit)
    ? `,"${of.plural}_links":${JSON.stringify(linksOf(session, paging, count, first, last))}`
    : "";
  yield `${text}]${links}}`;
}

/** Answers with the rows, among those of `scope`, that the request asks for and the caller may see. */
export async function list(session: Session, of: Collection, scope?: SQL): Promise<Response> {
  const parts = bodyOf(session, of, scope);
  // Whatever is wrong with the request shows in the first part, while the status can still tell.
  const { value: head = "" } = await parts.next();
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(encoder.encode(head)),
    async pull(stream) {
      const part = await parts.next().catch((error) => {
        logFault(session.requestId, error);
        throw error;
      });
      if (part.done) stream.close();
      else stream.enqueue(encoder.encode(part.value));
    },
  });
  return new Response(body, { headers: { "Content-Type": "application/json" } });
}

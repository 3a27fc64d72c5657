/** Reads one page of the units that some changes reach, from one snapshot. */
import { type SQL, sql } from "drizzle-orm";
import type { Unit } from "../../../bridges/protocol/ovn.ts";
import { type Context, logFault } from "../../../context.ts";
import type { Query } from "../../../db/database.ts";
import type { Settings } from "../../../settings/definition.ts";
import { addressGroupKind } from "./address-group.ts";
import type { Cause } from "./causes.ts";
import { dropGroupKind } from "./drop-group.ts";
import { floatingIpKind } from "./floating-ip.ts";
import type { Kind } from "./kind.ts";
import { networkKind } from "./network.ts";
import { portKind } from "./port.ts";
import { routerKind } from "./router.ts";
import { securityGroupKind } from "./security-group.ts";
import { subnetKind } from "./subnet.ts";

const KINDS: Kind[] = [
  dropGroupKind,
  addressGroupKind,
  securityGroupKind,
  networkKind,
  subnetKind,
  routerKind,
  floatingIpKind,
  portKind,
];

/** A page ends with the first unit that passes one of these: two for each kind, one for all together. */
const MOST_UNITS = 1000;
const MOST_FACT_CHARACTERS = 1_500_000;
const MOST_UNIT_CHARACTERS = 3_000_000;
const MOST_MEMBERS_IN_PART = 1000;

/** For each kind that is not finished, the last id that was sent. */
export type Markers = Record<string, string>;

export const firstMarkers = (): Markers => Object.fromEntries(KINDS.map(({ name }) => [name, ""]));

interface Found {
  kind: Kind;
  /** Null facts: the resource is gone. `parts` are those of its long list. */
  resources: { id: string; facts: string | null; parts: string[] }[];
  isLast: boolean;
}

function sourcesOf(kind: Kind, causes: Cause[]): SQL[] {
  const reached = Object.entries(kind.reachedBy).flatMap(([topic, reach]) => {
    const ids = new Set(causes.flatMap(([each, id]) => (each === topic ? id : [])));
    return ids.size > 0 ? reach(sql`(select value from json_each(${JSON.stringify([...ids])}))`) : [];
  });
  return causes.some(([topic]) => topic === "everything") ? [kind.all, ...reached] : reached;
}

const partsOf = (members: SQL): SQL =>
  sql`union all select owner, min(place), json_group_array(json(member) order by place) from (${members})
    group by owner, place / ${sql.raw(String(MOST_MEMBERS_IN_PART))}`;

function pageOf(kind: Kind, sources: SQL[], marker: string): Query<Found> {
  const first = (source: SQL) =>
    sql`select id from (select distinct id from (${source}) where id > ${marker} order by id limit ${sql.raw(String(MOST_UNITS))})`;
  // Nested, since D1 allows only five terms in one union.
  const ids = sources.map(first).reduce((all, more) => sql`select id from (${all} union all ${more})`);
  const tables = [
    sql`page as materialized (${first(ids)})`,
    ...(kind.shared ? [kind.shared] : []),
    sql`found as materialized (select id, null as part, (${kind.facts}) as facts from page
      ${kind.longList && partsOf(kind.longList.members)})`,
  ];
  return {
    statement: sql`with ${sql.join(tables, sql`, `)}
      select id, part, facts, (select count(*) from page) as total from found
      where id in (select id from (select id, total(size) over (order by id) - size as earlier
        from (select id, total(length(facts)) as size from found group by id)) where earlier < ${MOST_FACT_CHARACTERS})
      order by id, part`,
    decode(rows) {
      const resources: Found["resources"] = [];
      for (const { id, part, facts } of rows) {
        if (part !== null) resources.at(-1)?.parts.push(String(facts));
        else resources.push({ id: String(id), facts: facts === null ? null : String(facts), parts: [] });
      }
      const isLast = resources.length < MOST_UNITS && resources.length === Number(rows[0]?.total ?? 0);
      return { kind, resources, isLast };
    },
  };
}

function parseFacts({ longList }: Kind, facts: string, parts: string[]): unknown {
  const parsed = JSON.parse(facts);
  return longList ? { ...parsed, [longList.name]: parts.flatMap((part) => JSON.parse(part)) } : parsed;
}

/** None for a kind that the causes do not reach. */
export const queriesFor = (causes: Cause[], markers: Markers): Query<Found>[] =>
  KINDS.flatMap((kind) => {
    const marker = markers[kind.name];
    const sources = marker === undefined ? [] : sourcesOf(kind, causes);
    return marker === undefined || sources.length === 0 ? [] : pageOf(kind, sources, marker);
  });

export function unitsOf(context: Context, settings: Settings, pages: Found[], markers: Markers) {
  const units: Unit[] = [];
  const rest: Markers = {};
  let size = 0;
  for (const { kind, resources, isLast } of pages) {
    let [marker = "", sent] = [markers[kind.name], 0];
    for (const { id, facts, parts } of resources) {
      if (size > MOST_UNIT_CHARACTERS) break;
      [marker, sent] = [id, sent + 1];
      try {
        const wanted = facts === null ? { rows: [] } : kind.wants(parseFacts(kind, facts, parts), settings);
        size += JSON.stringify(wanted).length;
        units.push({ id: `${kind.name}:${id}`, ...wanted });
      } catch (error) {
        // One resource must not hold up all the others.
        logFault(context.requestId, `The OVN rows of ${kind.name} ${id} could not be made: ${error}`);
      }
    }
    if (!isLast || sent < resources.length) rest[kind.name] = marker;
  }
  return { units, rest: Object.keys(rest).length > 0 ? rest : undefined };
}

/** Finds who has already what an imported row would take: an address, a VLAN, the place of a default. */
import { and, type SQL, sql } from "drizzle-orm";
import { getTableConfig } from "drizzle-orm/sqlite-core";
import type { Query } from "../../db/database.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Stored } from "../conventions/definition.ts";
import type { Claim } from "./kind.ts";

const equal = (names: string[], key: (at: number) => SQL) =>
  and(...names.map((name, at) => sql`${sql.identifier(name)} = ${key(at)}`));

/** No two rows agree in all these columns. As in an index, null agrees with nothing. */
export const sameIn = (table: Resource["table"], names: string[]): Claim<Stored> => ({
  keys: (row) => (names.some((name) => row[name] === null) ? [] : [names.map((name) => row[name])]),
  holders: (key) => sql`select uuid as holder from ${table} where ${equal(names, key)}`,
  what: (key) => names.map((name, at) => `${name} ${key[at]}`).join(" and "),
});

/** A claim for each unique index of the table, but for those that hold one of these columns. */
export const uniqueClaims = ({ table }: Resource, except: (string | undefined)[]): Claim<Stored>[] =>
  getTableConfig(table)
    .indexes.filter(({ config }) => config.unique)
    .map(({ config }) => config.columns.flatMap((column) => ("name" in column ? column.name : [])))
    .filter((names) => !names.some((name) => except.includes(name)))
    .map((names) => sameIn(table, names));

/** Of the rows that agree in these columns, only one is the default. An imported one gives way. */
export const oneDefault = ({ table }: Resource, ...among: string[]): Claim<Stored> => ({
  keys: (row) => (row.is_default ? [among.map((name) => row[name])] : []),
  holders: (key) => sql`select uuid as holder from ${table} where ${and(sql`is_default`, equal(among, key))}`,
  what: () => "place as the default",
  concede(row) {
    row.is_default = false;
    return "is_default";
  },
});

/** Selects each row's id, its key and another's id, wherever another has that key. */
export function rivalry(claim: Claim<Stored>, rows: Stored[]): SQL {
  const wanted = rows.flatMap((row) => claim.keys(row).map((key) => [row.uuid, JSON.stringify(key), ...key]));
  const holders = claim.holders((at) => sql.raw(`(wanted.value ->> ${at + 2})`));
  return sql`select * from (select wanted.value ->> 0 as claimant, wanted.value ->> 1 as claimed,
      (select holder from (${holders}) where holder is not wanted.value ->> 0 limit 1) as rival
    from json_each(${JSON.stringify(wanted)}) as wanted) where rival is not null`;
}

/** The holders, by the JSON of their keys. */
export const rivalsOf = (claim: Claim<Stored>, rows: Stored[]): Query<Map<string, string>> => ({
  statement: rivalry(claim, rows),
  decode: (found) => new Map(found.map((each) => [String(each.claimed), String(each.rival)])),
});

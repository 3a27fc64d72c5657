/** What each resource's file declares: how to read its facts, which changes reach it, and its rows. */
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Unit } from "../../../bridges/protocol/ovn.ts";
import { PlatformLimit } from "../../../limits.ts";
import { inParts } from "../../../lists.ts";
import type { Resource } from "../../../resources/resource.ts";
import type { Settings } from "../../../settings/definition.ts";
import type { Topic } from "./causes.ts";

/** Selects, as `id`, the resources that a change of these may affect. `changed` is a list for `in`. */
export type Reach = (changed: SQL) => SQL;

export interface Kind<Facts = unknown> {
  /** A unit's id is this and its resource's, as in `port:<id>`. */
  name: string;
  /** Selects every `id`. */
  all: SQL;
  reachedBy: Partial<Record<Topic, Reach>>;
  /** A further table for `facts`, as `name as (...)`. It may read `page`. */
  shared?: SQL;
  /** Selects the facts of the resource `page.id` as JSON, or nothing if it is gone. */
  facts: SQL;
  /**
   * A list among the facts that may outgrow one of D1's values, and so is read in parts. It selects, for the
   * resources in `page`, each member's `owner`, its row's id as `place`, and itself as a short JSON `member`.
   */
  longList?: { name: string; members: SQL };
  wants(facts: Facts, settings: Settings): Omit<Unit, "id">;
}

export const themselves: Reach = (changed) => sql`select value as id from ${changed}`;

export const idsOf = (table: SQLWrapper): SQL => sql`select uuid as id from ${table}`;

type Member = [name: string, value: SQL];

/** Each takes two arguments, and the object that they are added to one. */
const MEMBERS_PER_CALL = Math.floor((PlatformLimit.functionArguments - 1) / 2);

const asArguments = (members: Member[], prefix: string): SQL =>
  sql.join(
    members.map(([name, value]) => sql`${sql.raw(`'${prefix}${name}'`)}, ${value}`),
    sql`, `,
  );

/** The named fields of the row called `alias`, and further values, as one JSON object. */
export function factsOf(
  { fields }: Resource,
  alias: string,
  names: readonly string[],
  more: Record<string, SQL> = {},
): SQL {
  const own = names.map((name): Member => {
    const [column, type] = [`${alias}."${name}"`, fields[name]?.type];
    const value = type === "boolean" ? `iif(${column}, 'true', 'false')` : column;
    return [name, sql.raw(type === "boolean" || type === "json" ? `json(${value})` : value)];
  });
  const [first = [], ...rest] = inParts([...own, ...Object.entries(more)], MEMBERS_PER_CALL);
  return rest.reduce(
    (object, members) => sql`json_set(${object}, ${asArguments(members, "$.")})`,
    sql`json_object(${asArguments(first, "")})`,
  );
}

/** A select that gives JSON, as a value within facts. */
export const nested = (select: SQL): SQL => sql`json((${select}))`;

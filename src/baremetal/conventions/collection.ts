/**
 * A collection is a resource that users create, list, show, patch and delete, with no work behind it.
 * This is all that one has to say about itself; `collection-routes.ts` makes its routes.
 */

import { eq, type SQL, sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { invalid, notFound } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Properties } from "../../openapi/shapes.ts";
import type { Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import type { Operation } from "./json-patch.ts";
import type { Filter } from "./listing.ts";
import { isLogicalName, toUuid } from "./scalars.ts";

export type Row<Own extends Fields> = RowOf<Resource<Own>>;
export type OwnOf<Of> = Of extends Resource<infer Own> ? Own : never;

export interface Names<Own extends Fields> {
  resource: Resource<Own>;
  /** Below `/v1`, as in `volume/targets`. Its last segment is the key of lists. */
  path: string;
  /** As in `Volume target`. */
  noun: string;
  /** As in `volumetarget`: the subject of its notifications, and its parameter in paths. */
  subject: string;
  /** As in `baremetal:volume`, to which an action is added. */
  policy: string;
}

/** A row, and what decides who may touch it: for a port, its node. */
export interface Held<Own extends Fields, Holder> {
  row: Row<Own>;
  holder: Holder;
}

/** A change while it is being planned. A rule throws to refuse it, and may amend the row or add to the batch. */
export interface Edit<Own extends Fields, Holder> extends Held<Own, Holder> {
  call: Call;
  /** Undefined for a new row. */
  before: Row<Own> | undefined;
  /** The values that the request gave a new row, or changed in an old one. */
  changes: Partial<Row<Own>>;
  patch: Operation[];
  /** They go before the row's own write. */
  writes: SQL[];
  entries: Entry[];
  /** The log's readers, such as OVN's, should hear of this change at once. */
  nudges?: boolean;
}

export interface ListScope {
  visible?: SQL | undefined;
  /** The conditions that the path sets. */
  within?: (SQL | undefined)[];
}

/** Who may do what. Each method throws if the caller may not. */
export interface Custody<Own extends Fields, Holder> {
  /** The action whose rule guards lists. */
  listAction: "get" | "list";
  /** Beyond those that the fields declare. */
  filters?: Record<string, Filter>;
  list(call: Call): Promise<ListScope>;
  find(
    call: Call,
    ident: string,
    action: "get" | "update" | "delete",
    patch?: Operation[],
  ): Promise<Held<Own, Holder>>;
  /** Returns the body of a create, as it is to be parsed, and the new row's holder. */
  admit(call: Call, body: JsonObject): Promise<{ body: JsonObject; holder: Holder }>;
  /** For the OpenAPI document: what `admit` takes beside the fields, or makes optional. */
  admits?(): Properties;
  projects(held: Held<Own, Holder>): (string | null)[];
}

export interface Collection<Own extends Fields, Holder = undefined> extends Names<Own> {
  custody: Custody<Own, Holder>;
  since?: number;
  /** Below `since`, a write gets 405 rather than 404. */
  refusesEarlyWrites?: true;
  /** It has a `/detail` list. */
  detailRoute?: true;
  /** The first version that has `?detail=`, if not the usual one. */
  detailSince?: number;
  /** Other paths that list it, as in `/v1/nodes/:node/ports`, each with its first version. */
  alsoUnder?: Record<string, number>;
  /** Stored fields that `view` needs, whichever are shown. */
  needs?: string[];
  /** Amends, in place, what a row shows. */
  view?(call: Call, row: Row<Own>, shown: JsonObject): void;
  /** For the OpenAPI document: the fields whose form `view` decides. */
  shows?(): Properties;
  /** The row with its secrets, for a patch to work on. `save` then has to hide them again. */
  reveal?(call: Call, row: Row<Own>): Promise<Row<Own>>;
  /** The rules for a create or an update. */
  save?(edit: Edit<Own, Holder>): void | Promise<void>;
  remove?(edit: Edit<Own, Holder>): void | Promise<void>;
}

export const missing = (noun: string, ident: string) => notFound(`${noun} ${ident} could not be found.`);

/** The condition for the row with that UUID or, if rows have names, that name. */
export function identify<Own extends Fields>({ resource, subject }: Names<Own>, ident: string): SQL {
  const uuid = toUuid(ident);
  if (uuid) return eq(sql`${resource.table}.uuid`, uuid);
  if (!resource.field("name")) throw invalid(`Expected UUID for ${subject}: ${ident}`);
  if (!isLogicalName(ident)) throw invalid(`Expected UUID or name for ${subject}: ${ident}`);
  return eq(sql`${resource.table}.name`, ident);
}

export async function findRow<Own extends Fields>(
  call: Call,
  names: Names<Own>,
  ident: string,
): Promise<Row<Own>> {
  const row = await call.db.get(names.resource.one(identify(names, ident)));
  if (!row) throw missing(names.noun, ident);
  return row;
}

/** The project to which a caller's lists are confined, or null if it may list everything. */
export function listedProject(call: Call, policy: string): string | null {
  if (call.access.allows(`${policy}:list_all`)) return null;
  const project = call.caller.projectId;
  call.access.require(`${policy}:${project === null ? "list_all" : "list"}`);
  return project;
}

/** For rows that belong to no project: each action's rule is about the caller alone. */
export const unowned = <Own extends Fields>(names: Names<Own>): Custody<Own, undefined> => ({
  listAction: "get",
  async list(call) {
    call.access.require(`${names.policy}:get`);
    return {};
  },
  async find(call, ident, action) {
    call.access.require(`${names.policy}:${action}`);
    return { row: await findRow(call, names, ident), holder: undefined };
  },
  async admit(call, body) {
    call.access.require(`${names.policy}:create`);
    return { body, holder: undefined };
  },
  projects: () => [],
});

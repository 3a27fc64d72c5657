/** Create, show, update and delete, for every plain resource of the identity API. */
import { type SQL, sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { ApiError, conflict } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Target } from "../../policy/evaluate.ts";
import type { Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { DEFAULT_DOMAIN_ID, newId } from "./definition.ts";
import { parseAttributes, readAttributes } from "./input.ts";
import type { Listable } from "./listing.ts";
import { missing } from "./view.ts";

type Row<Own extends Fields> = RowOf<Resource<Own>>;

export interface Collection<Own extends Fields> extends Listable<Own> {
  /** What the policy needs to know of a row beyond its fields, and the guard that it still holds. */
  inspect?(call: Call, row: Row<Own>): Promise<{ target: Target; holds: SQL }>;
  /** What a new row records of who made it. */
  origin?(call: Call): Partial<Row<Own>>;
  /** Refuses or completes a row that is about to be stored. */
  complete?(call: Call, row: Row<Own>): Promise<Row<Own>>;
  /** What else is written with a new row, or with a changed one. */
  alongside?(row: Row<Own>, before: Row<Own> | undefined): SQL[];
  /** What goes before the row does: its children and its tokens. It may refuse. */
  removal(call: Call, row: Row<Own>): Promise<SQL[]>;
}

export const defineCollection = <Own extends Fields>(kind: Collection<Own>): Collection<Own> => kind;

const TARGET_FIELDS = { id: "uuid", name: "name", domain_id: "domain_id", is_admin: "is_admin" };

/** A row, or its table's columns, under the names that policy rules use, such as `target.user.id`. */
export function targetOf(name: string, row: object | undefined): Target {
  const values: Target = { ...row };
  return Object.fromEntries(
    Object.entries(TARGET_FIELDS).map(([key, field]) => [`target.${name}.${key}`, values[field]]),
  );
}

export const byId = <Own extends Fields>(resource: Resource<Own>, id: string | null) =>
  resource.one(sql`uuid = ${id}`);

/** The domain in which the caller's new users and projects are made, unless it names another. */
export function homeDomain({ caller: { credentials } }: Call): string {
  const scoped = credentials !== "unrestricted" && (credentials.domain_id ?? credentials.project_domain_id);
  return typeof scoped === "string" ? scoped : DEFAULT_DOMAIN_ID;
}

/** Names and ids only: an attribute's value could be a secret. */
export function entryFor(name: string, event: string, row: JsonObject, more: JsonObject = {}): Entry {
  const project = name === "project" ? row.uuid : row.project_id;
  return {
    type: `identity.${name}.${event}`,
    resourceId: String(row.uuid),
    projects: typeof project === "string" ? [project] : [],
    payload: { name: row.name, domain_id: row.domain_id, enabled: row.enabled, ...more },
  };
}

export const duplicate = (name: string, row: JsonObject) => () =>
  conflict(`There is a ${name} named ${row.name ?? row.uuid} already.`);

function requireMutable(name: string, row: JsonObject): void {
  if (Object(row.options).immutable) {
    throw new ApiError(403, `This ${name} is immutable. Set its option "immutable" to false first.`);
  }
}

/** Whoever may not see a row is not told whether it exists. */
export async function find<Own extends Fields>(call: Call, kind: Collection<Own>, verb: string) {
  const id = call.param("id");
  const row = await call.db.get(byId(kind.resource, id));
  const facts = row && (await kind.inspect?.(call, row));
  call.access.require(`identity:${verb}_${kind.name}`, { ...targetOf(kind.name, row), ...facts?.target });
  if (!row) throw missing(kind.name, id);
  return { row, guards: facts ? [facts.holds] : [] };
}

export async function create<Own extends Fields>(call: Call, kind: Collection<Own>): Promise<Row<Own>> {
  const { name, resource } = kind;
  const policy = `identity:create_${name}`;
  const home = resource.field("domain_id")?.references ? { domain_id: homeDomain(call) } : {};
  call.access.require(policy, targetOf(name, home));
  const values = parseAttributes(resource.fields, await readAttributes(call.request, name));
  const given = { ...resource.build({}), uuid: newId(), ...home, ...values, ...kind.origin?.(call) };
  call.access.require(policy, targetOf(name, given));
  return changeIdentity(call, async () => {
    const row = (await kind.complete?.(call, given)) ?? given;
    return {
      writes: [resource.insert(row), ...(kind.alongside?.(row, undefined) ?? [])],
      entries: [entryFor(name, "created", row)],
      result: row,
      onDuplicate: duplicate(name, row),
    };
  });
}

export async function update<Own extends Fields>(call: Call, kind: Collection<Own>): Promise<Row<Own>> {
  const { name, resource } = kind;
  let attributes: JsonObject | undefined;
  return changeIdentity(call, async () => {
    const { row: before, guards } = await find(call, kind, "update");
    attributes ??= await readAttributes(call.request, name);
    const given = { ...before, ...parseAttributes(resource.fields, attributes, before) };
    const wanted = (await kind.complete?.(call, given)) ?? given;
    const changed = resource.changed(before, wanted);
    if (changed.length === 0) return { writes: [], entries: [], result: before };
    if (changed.some((field) => field !== "options")) requireMutable(name, before);
    const { row, writes } = resource.update(before, wanted);
    return {
      writes: [...guards, ...writes, ...(kind.alongside?.(row, before) ?? [])],
      entries: [entryFor(name, "updated", row, { changed })],
      result: row,
      onDuplicate: duplicate(name, row),
    };
  });
}

export function remove<Own extends Fields>(call: Call, kind: Collection<Own>): Promise<void> {
  return changeIdentity(call, async () => {
    const { row, guards } = await find(call, kind, "delete");
    requireMutable(kind.name, row);
    return {
      writes: [...guards, ...(await kind.removal(call, row)), ...kind.resource.remove(row)],
      entries: [entryFor(kind.name, "deleted", row)],
      result: undefined,
    };
  });
}

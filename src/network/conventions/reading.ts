/** Reads rows with their derived fields, and with the facts that policy rules ask for, in one statement. */
import { and, or, type SQL, sql } from "drizzle-orm";
import type { Query, RawRow } from "../../db/database.ts";
import { flattened } from "../../db/render.ts";
import { isAmong } from "../../resources/page.ts";
import { isAmongGranted, isGranted, SHARED } from "../rbac/store.ts";
import type { Collection, Relation, Session, Stored } from "./definition.ts";

export const column = ({ resource }: Collection, name: string): SQL =>
  sql`${resource.table}.${sql.identifier(name)}`;

export const relationsOf = ({ parent, related }: Collection): [string, Relation][] =>
  Object.entries({ ...related, ...(parent && { ext_parent: parent }) });

function derive(session: Session, of: Collection): Record<string, SQL> {
  const derived: Record<string, SQL> = {};
  for (const [name, { collection, field }] of relationsOf(of)) {
    if (!collection.resource.storedNames.includes("project_id")) continue;
    derived[`${name}:project_id`] =
      sql`select project_id from ${collection.resource.table} as related where related.uuid = ${column(of, field)}`;
    if (name === "network") derived.shared = isGranted(column(of, field), session.caller.projectId, SHARED);
  }
  for (const hooks of session.registry.shapeOf(of).hooks) Object.assign(derived, hooks.derived?.(session));
  return Object.fromEntries(
    Object.entries(derived).map(([name, value]) => [name, flattened(sql`(${value})`)]),
  );
}

function compose(session: Session, of: Collection) {
  const derived = derive(session, of);
  const named = Object.entries(derived).map(([name, value]) => sql`${value} as ${sql.identifier(name)}`);
  const { fields } = session.registry.shapeOf(of);
  return {
    expressions: {
      ...Object.fromEntries(of.resource.storedNames.map((name) => [name, column(of, name)])),
      ...derived,
    },
    columns: flattened(sql.join([sql`*`, ...named], sql`, `)),
    facts: Object.keys(derived).filter((name) => !fields.has(name)),
  };
}

type Composed = ReturnType<typeof compose>;

const MOST_PROJECTS = 50;
const composed = new Map<string | null, WeakMap<Collection, Composed>>();

/** Composing takes longer than most reads do, so it is kept for the projects that asked last. */
function composedFor(session: Session, of: Collection): Composed {
  const { projectId } = session.caller;
  const kept = composed.get(projectId) ?? new WeakMap<Collection, Composed>();
  const own = kept.get(of) ?? compose(session, of);
  if (!composed.has(projectId) && composed.size >= MOST_PROJECTS) composed.clear();
  composed.set(projectId, kept.set(of, own));
  return own;
}

/** Every stored and derived value as SQL, by field name. */
export const expressionsOf = (session: Session, of: Collection): Readonly<Record<string, SQL>> =>
  composedFor(session, of).expressions;

/** The rows that exist as far as the caller can tell. Undefined if all do. */
export function visibleTo(session: Session, of: Collection): SQL | undefined {
  if (session.seesAll) return undefined;
  if (of.visible) return of.visible(session);
  if (of.parent || !of.resource.storedNames.includes("project_id")) return undefined;
  const { projectId } = session.caller;
  return or(
    sql`${column(of, "project_id")} = ${projectId}`,
    of.rbacType ? isAmongGranted(column(of, "uuid"), projectId) : undefined,
  );
}

/** The columns to select, and how to read a row of them. */
export function selection<Row extends Stored>(session: Session, of: Collection<Row>) {
  const { decode } = session.registry.shapeOf(of);
  const { columns, facts } = composedFor(session, of);
  return {
    columns,
    decode(raw: RawRow): Row {
      const row = decode(raw);
      // SQLite gives a condition as 0 or 1.
      for (const name of facts) row[name] = typeof raw[name] === "number" ? raw[name] === 1 : raw[name];
      // These are the fields from which the collection's row type was made.
      return row as Row;
    },
  };
}

/** Rows with their derived fields, whoever may see them, in the order of their creation. */
export function rowsOf<Row extends Stored>(
  session: Session,
  of: Collection<Row>,
  where: SQL | undefined,
): Query<Row[]> {
  const { columns, decode } = selection(session, of);
  return {
    statement: sql`select ${columns} from ${of.resource.table} where ${where ?? sql`true`} order by id`,
    decode: (raws) => raws.map(decode),
  };
}

/** The rows by id, or the collection's 404 for the first that the caller cannot see. */
export async function findAll<Row extends Stored>(
  session: Session,
  of: Collection<Row>,
  ids: string[],
): Promise<Map<string, Row>> {
  if (ids.length === 0) return new Map();
  const where = and(isAmong(column(of, "uuid"), [...new Set(ids)]), visibleTo(session, of));
  const found = new Map((await session.db.get(rowsOf(session, of, where))).map((row) => [row.uuid, row]));
  const missing = ids.find((id) => !found.has(id));
  if (missing !== undefined) throw of.notFound(missing, session);
  return found;
}

export async function find<Row extends Stored>(
  session: Session,
  of: Collection<Row>,
  id: string,
): Promise<Row> {
  const [row] = await session.db.get(
    rowsOf(session, of, and(sql`${column(of, "uuid")} = ${id}`, visibleTo(session, of))),
  );
  if (!row) throw of.notFound(id, session);
  return row;
}

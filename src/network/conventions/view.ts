/** What a caller is shown of a row. */
import type { JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { networkRules } from "../policy.ts";
import { ruleFor, targetOf } from "./authorising.ts";
import type { Collection, Session, Stored } from "./definition.ts";
import { column, expressionsOf, rowsOf } from "./reading.ts";

export const timestamp = (milliseconds: number): string =>
  `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;

/** The row under the API's names, before hooks and policy have their say. */
export function plainView(session: Session, of: Collection, row: Stored, only?: "stored"): JsonObject {
  const view: JsonObject = {};
  for (const [attribute, { name, field }] of session.registry.shapeOf(of).attributes) {
    if (only && field.virtual) continue;
    const value = row[name];
    view[attribute] = field.type === "time" && typeof value === "number" ? timestamp(value) : value;
  }
  return view;
}

/** The attributes that `fields` asks for. Empty means all. */
export const wantedFields = ({ url }: Session): string[] => url.searchParams.getAll("fields").filter(Boolean);

export async function viewsOf(
  session: Session,
  of: Collection,
  rows: Stored[],
  wanted: string[] = [],
): Promise<JsonObject[]> {
  if (rows.length === 0) return [];
  const items = rows.map((row) => ({ row, view: plainView(session, of, row) }));
  for (const hooks of session.registry.shapeOf(of).hooks) await hooks.show?.(session, items);

  const prefix = `${ruleFor("get", of)}:`;
  const columns = targetOf(session, of, expressionsOf(session, of));
  // A rule that holds of every row, as for an admin, need not be asked about each.
  const guarded = [...networkRules.keys()].filter(
    (rule) => rule.startsWith(prefix) && session.access.where(rule, columns),
  );
  return items.map(({ row, view }) => {
    const target = guarded.length > 0 ? targetOf(session, of, row) : {};
    const hidden = guarded
      .filter((rule) => !session.access.allows(rule, target))
      .map((rule) => rule.slice(prefix.length));
    const isShown = (name: string) =>
      !hidden.includes(name) && (wanted.length === 0 || wanted.includes(name));
    return Object.fromEntries(Object.entries(view).filter(([name]) => isShown(name)));
  });
}

/** The views of rows that were just committed, with their derived fields as they now are. */
export async function freshViews(session: Session, of: Collection, rows: Stored[]): Promise<JsonObject[]> {
  const read = await session.db.get(
    rowsOf(
      session,
      of,
      isAmong(
        column(of, "uuid"),
        rows.map((row) => row.uuid),
      ),
    ),
  );
  const fresh = new Map(read.map((row) => [row.uuid, row]));
  return viewsOf(
    session,
    of,
    rows.map((row) => fresh.get(row.uuid) ?? row),
  );
}

/** What a caller is shown of a row. */
import type { JsonObject } from "../../json.ts";
import { memoized } from "../../memoized.ts";
import { isAmong } from "../../resources/page.ts";
import { networkRules } from "../policy.ts";
import { columnsOf, ruleFor, targetOf } from "./authorising.ts";
import type { Collection, Session, Stored } from "./definition.ts";
import { column, rowsOf } from "./reading.ts";

export const timestamp = (milliseconds: number): string =>
  `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;

/** The row under the API's names, before hooks and policy have their say. */
export function plainView(session: Session, of: Collection, row: Stored, only?: "stored"): JsonObject {
  const { shown, blank } = session.registry.shapeOf(of).views[only ?? "all"];
  const view = { ...blank };
  for (const { attribute, name, field } of shown) {
    const value = row[name];
    view[attribute] = field.type === "time" && typeof value === "number" ? timestamp(value) : value;
  }
  return view;
}

/** The attributes that `fields` asks for. Empty means all. */
export const wantedFields = ({ url }: Session): string[] => url.searchParams.getAll("fields").filter(Boolean);

const attributeRules = memoized((of: Collection) => {
  const prefix = `${ruleFor("get", of)}:`;
  const rules = [...networkRules.keys()].filter((rule) => rule.startsWith(prefix));
  return rules.map((rule) => ({ rule, attribute: rule.slice(prefix.length) }));
});

export async function viewsOf(
  session: Session,
  of: Collection,
  rows: Stored[],
  wanted: string[] = [],
): Promise<JsonObject[]> {
  if (rows.length === 0) return [];
  const items = rows.map((row) => ({ row, view: plainView(session, of, row) }));
  for (const hooks of session.registry.shapeOf(of).hooks) await hooks.show?.(session, items);

  // A rule that holds of every row, as for an admin, need not be asked about each.
  const guarded = attributeRules(of).filter(({ rule }) => session.access.where(rule, columnsOf(session, of)));
  if (guarded.length === 0 && wanted.length === 0) return items.map(({ view }) => view);
  return items.map(({ row, view }) => {
    const target = guarded.length > 0 ? targetOf(session, of, row) : {};
    const hidden = guarded
      .filter(({ rule }) => !session.access.allows(rule, target))
      .map(({ attribute }) => attribute);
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

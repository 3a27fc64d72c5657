/** Short lists that are computed rather than stored. They can be filtered and trimmed, but have no pages. */
import { invalid } from "../../errors.ts";
import { json } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Session } from "./definition.ts";
import { toBoolean } from "./scalars.ts";
import { wantedFields } from "./view.ts";

export function computedList(
  session: Session,
  plural: string,
  items: JsonObject[],
  filters: string[] = [],
): Response {
  const { searchParams } = session.url;
  const names = [...new Set(searchParams.keys())].filter((name) => name !== "fields");
  const unknown = names.filter((name) => !filters.includes(name));
  if (unknown.length > 0) throw invalid(`['${unknown.join("', '")}'] is invalid attribute for filtering`);

  const matches = (item: JsonObject, name: string) =>
    searchParams
      .getAll(name)
      .some((text) => (typeof item[name] === "boolean" ? toBoolean(text) : text) === item[name]);
  const wanted = wantedFields(session);
  const trimmed = (item: JsonObject) =>
    Object.fromEntries(Object.entries(item).filter(([name]) => wanted.length === 0 || wanted.includes(name)));
  return json({ [plural]: items.filter((item) => names.every((name) => matches(item, name))).map(trimmed) });
}

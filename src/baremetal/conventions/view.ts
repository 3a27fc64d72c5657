/** How Ironic shows a resource: its fields at the asked version, and its links. */
import { blankOf } from "../../blank.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { memoized } from "../../memoized.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Argument } from "./arguments.ts";
import { commaList } from "./scalars.ts";
import { requireVersion } from "./versions.ts";

export const links = (base: string, path: string) => [
  { href: `${base}/v1/${path}`, rel: "self" },
  { href: `${base}/${path}`, rel: "bookmark" },
];

export const timestamp = (ms: unknown): string | null =>
  typeof ms === "number" ? `${new Date(ms).toISOString().slice(0, -1)}000+00:00` : null;

export const fieldsArgument: Argument<string[]> = { schema: commaList, since: 8 };

export function refuseFieldsWithDetail(detail: boolean | undefined, fields: string[] | undefined): void {
  if (detail && fields) throw invalid("Can not specify ?detail=True and fields in the same request.");
}

export type Selection = [string, Field][];

const selections = memoized((_entries: Selection) => new Map<string, Selection>());

/** The fields to show: those named, the brief set, or all that the version has. */
export function select<Own extends Fields>(
  resource: Resource<Own>,
  version: number,
  wanted: string[] | "summary" | "all",
): Selection {
  if (typeof wanted === "string") {
    const known = selections(resource.entries);
    const selection =
      known.get(`${wanted} ${version}`) ??
      resource.entries.filter(
        ([, field]) =>
          !field.internal && version >= (field.since ?? 0) && (wanted === "all" || field.summary),
      );
    known.set(`${wanted} ${version}`, selection);
    return selection;
  }
  return wanted
    .map((name) => name.toLowerCase())
    .filter((name) => name !== "links")
    .map((name) => {
      const field = resource.field(name);
      if (!field) throw invalid(`Field(s) "${name}" are not valid`);
      requireVersion({ version }, field.since);
      return [name, field];
    });
}

const shownOf = memoized((selection: Selection) =>
  selection.map(([name, field]) => ({ name, isTime: field.type === "time" })),
);
/** By the number of sub-resources, which only ever grow with the version. */
const blanksOf = memoized((_selection: Selection): JsonObject[] => []);

export function show(
  row: JsonObject,
  selection: Selection,
  base: string,
  path: string,
  below: { name: string }[] = [],
): JsonObject {
  const shown = shownOf(selection);
  const blanks = blanksOf(selection);
  blanks[below.length] ??= blankOf([...shown, { name: "links" }, ...below].map(({ name }) => name));
  const view = { ...blanks[below.length] };
  for (const { name, isTime } of shown) {
    const value = row[name];
    if (value !== null) view[name] = isTime ? timestamp(value) : value;
  }
  view.links = links(base, path);
  for (const { name } of below) view[name] = links(base, `${path}/${name}`);
  return view;
}

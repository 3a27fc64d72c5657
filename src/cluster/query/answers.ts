/** Runs queries, and writes their answers a few rows at a time, so that a large one is never whole in memory. */
import type { Context } from "../../context.ts";
import { Absence, type Field, field, type Source, UNKNOWN } from "./field.ts";
import { compileFilter, requestedKeys } from "./filter.ts";
import { inNaturalOrder } from "./order.ts";

const CHUNK_LENGTH = 256 * 1024;
const NORMAL = 0;

const known = <Item>({ fields }: Source<Item>, name: string) =>
  Object.hasOwn(fields, name) ? fields[name] : undefined;

const fieldOf = <Item>(source: Source<Item>, name: string): Field<Item> =>
  known(source, name) ?? field(name, "unknown", `Unknown field '${name}'`, () => UNKNOWN);

/** Without names, all of them. */
export function definitions<Item>(source: Source<Item>, names?: string[]) {
  return (names ?? inNaturalOrder(Object.keys(source.fields), String)).map((name) => {
    const { title, kind, doc } = fieldOf(source, name);
    return { name, title, kind, doc };
  });
}

/** The item as lists show it: what is absent is null. */
export const shown = <Item>(source: Source<Item>, names: string[], item: Item) =>
  Object.fromEntries(
    names.map((name) => {
      const value = fieldOf(source, name).get(item);
      return [name, value instanceof Absence ? null : value];
    }),
  );

function* chunks<Item>(items: Item[], show: (item: Item) => unknown, before: string, after: string) {
  const encoder = new TextEncoder();
  let text = `${before}[`;
  for (const [index, item] of items.entries()) {
    text += (index === 0 ? "" : ",") + JSON.stringify(show(item));
    if (text.length < CHUNK_LENGTH) continue;
    yield encoder.encode(text);
    text = "";
  }
  yield encoder.encode(`${text}]${after}`);
}

export function listResponse<Item>(items: Item[], show: (item: Item) => unknown, before = "", after = "") {
  const parts = chunks(items, show, before, after);
  const [first, second] = [parts.next().value, parts.next().value];
  const headers = { "Content-Type": "application/json" };
  if (!second) return new Response(first ?? null, { headers });
  const stream = new ReadableStream({
    start(controller) {
      for (const part of [first, second]) controller.enqueue(part);
    },
    pull(controller) {
      const { done, value } = parts.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  return new Response(stream, { headers });
}

/** Items that are asked for by name come in that order. A host name may have been cut short. */
function inOrderOf<Item>(keys: unknown[], items: Item[], key: Field<Item>): Item[] {
  const places = new Map(keys.map((each, index) => [String(each), index]));
  const placeOf = (item: Item) => {
    const labels = String(key.get(item)).split(".");
    const forms = key.comparedAs ? labels.map((_, last) => labels.slice(0, last + 1)) : [labels];
    return Math.min(...forms.map((form) => places.get(form.join(".")) ?? keys.length));
  };
  return items
    .map((item) => ({ item, place: placeOf(item) }))
    .sort((one, other) => one.place - other.place)
    .map(({ item }) => item);
}

/** The answer of `/2/query`. */
export async function runQuery<Item>(
  context: Context,
  source: Source<Item>,
  names: string[],
  filter: unknown,
) {
  const used = new Set(names);
  const passes = compileFilter(filter, (name) => {
    used.add(name);
    return known(source, name);
  });
  const keys = requestedKeys(filter, source.key);
  const passing = (await source.read(context, { fields: [...used], keys })).filter(passes);
  const items = keys ? inOrderOf(keys, passing, fieldOf(source, source.key)) : passing;
  const columns = names.map((name) => fieldOf(source, name));
  const row = (item: Item) =>
    columns.map((column) => {
      const value = column.get(item);
      return value instanceof Absence ? [value.status, null] : [NORMAL, value];
    });
  const head = `{"fields":${JSON.stringify(definitions(source, names))},"data":`;
  return listResponse(items, row, head, "}");
}

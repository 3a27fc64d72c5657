/** Runs queries, and writes their answers a few rows at a time, so that a large one is never whole in memory. */
import type { Context } from "../../context.ts";
import { streamedJson } from "../../http/streaming.ts";
import { ownValue } from "../../json.ts";
import { Absence, type Field, field, type Source, UNKNOWN } from "./field.ts";
import { compileFilter, requestedKeys } from "./filter.ts";
import { inNaturalOrder } from "./order.ts";
import { everyItem, type Parts, passingItems } from "./parts.ts";

const CHUNK_LENGTH = 256 * 1024;
const NORMAL = 0;

const known = <Item>({ fields }: Source<Item>, name: string) => ownValue(fields, name);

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

async function* chunks<Item>(
  parts: Parts<Item>,
  show: (item: Item) => unknown,
  before: string,
  after: string,
) {
  let [text, comma] = [`${before}[`, ""];
  for await (const items of parts) {
    for (const item of items) {
      text += comma + JSON.stringify(show(item));
      comma = ",";
      if (text.length < CHUNK_LENGTH) continue;
      yield text;
      text = "";
    }
  }
  return `${text}]${after}`;
}

export const listResponse = <Item>(
  { requestId }: Context,
  parts: Parts<Item>,
  show: (item: Item) => unknown,
  before = "",
  after = "",
) => streamedJson(requestId, chunks(parts, show, before, after));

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
  const fields = [...used];
  async function read(): Promise<Parts<Item>> {
    if (!filter) return everyItem(context, source, fields);
    if (!keys) return passingItems(context, source, fields, { filter, passes });
    const passing = (await source.read(context, { fields, keys })).filter(passes);
    return [inOrderOf(keys, passing, fieldOf(source, source.key))];
  }
  const columns = names.map((name) => fieldOf(source, name));
  const row = (item: Item) =>
    columns.map((column) => {
      const value = column.get(item);
      return value instanceof Absence ? [value.status, null] : [NORMAL, value];
    });
  const head = `{"fields":${JSON.stringify(definitions(source, names))},"data":`;
  return listResponse(context, await read(), row, head, "}");
}

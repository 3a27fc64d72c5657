/** Reads a source's items a part at a time, so that a long list is never whole in memory. */
import type { Context } from "../../context.ts";
import type { Key, Source } from "./field.ts";

const ITEMS_AT_ONCE = 1000;

export type Parts<Item> = AsyncIterable<Item[]> | Item[][];

const keyOf = <Item>({ fields, key }: Source<Item>, item: Item): unknown => fields[key]?.get(item);

async function* itemsOf<Item>(context: Context, source: Source<Item>, fields: string[], all: Key[]) {
  for (let first = 0; first < all.length; first += ITEMS_AT_ONCE) {
    const keys = all.slice(first, first + ITEMS_AT_ONCE);
    const wanted = new Set<unknown>(keys);
    yield (await source.read(context, { fields, keys })).filter((item) => wanted.has(keyOf(source, item)));
  }
}

export async function* everyItem<Item>(context: Context, source: Source<Item>, fields: string[]) {
  const keys = await source.list?.(context, fields);
  if (keys) yield* itemsOf(context, source, fields, keys);
  else yield await source.read(context, { fields, keys });
}

/** Every item is judged before any is given, since a filter that fails must still decide the answer's status. */
export async function passingItems<Item>(
  context: Context,
  source: Source<Item>,
  fields: string[],
  { filter, passes }: { filter: unknown; passes(item: Item): boolean },
): Promise<Parts<Item>> {
  const keys = await source.list?.(context, fields, filter);
  if (!keys) return [(await source.read(context, { fields, keys })).filter(passes)];
  const passing = new Set<unknown>();
  for await (const part of itemsOf(context, source, fields, keys)) {
    if (keys.length <= ITEMS_AT_ONCE) return [part.filter(passes)];
    for (const item of part.filter(passes)) passing.add(keyOf(source, item));
  }
  return itemsOf(
    context,
    source,
    fields,
    keys.filter((key) => passing.has(key)),
  );
}

const WIDEST_NUMBER = 20;

/** Upstream's order of names, in which `web9` comes before `web10`. */
export function inNaturalOrder<Item>(items: Item[], nameOf: (item: Item) => string): Item[] {
  // The mark puts a number before any text that could stand in its place.
  const keyOf = (item: Item) =>
    nameOf(item).replace(/\d+/g, (digits) => `\0${digits.padStart(WIDEST_NUMBER, "0")}`);
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((one, other) => Number(one.key > other.key) - Number(one.key < other.key))
    .map(({ item }) => item);
}

export const byName = <Row extends { name: string }>(rows: Row[]) => inNaturalOrder(rows, (row) => row.name);

export const namesOf = (rows: { name: string }[] = []) => rows.map((row) => row.name);

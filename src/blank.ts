/**
 * An object to copy with `{ ...blank }` and then fill in. V8 turns one that gains dozens of keys, one by one,
 * into a hash table, which is several times slower to build, read and write as JSON.
 */
export const blankOf = (names: Iterable<string>): Record<string, unknown> =>
  Object.fromEntries(Array.from(names, (name) => [name, null]));

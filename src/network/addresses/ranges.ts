/** Sets of addresses of one version, as inclusive ranges. No cost here depends on a range's size. */
export interface Range {
  first: bigint;
  last: bigint;
}

export const sizeOf = (range: Range): bigint => range.last - range.first + 1n;

export const holds = (range: Range, value: bigint): boolean => range.first <= value && value <= range.last;

export const covers = (outer: Range, inner: Range): boolean =>
  outer.first <= inner.first && inner.last <= outer.last;

export const intersects = (a: Range, b: Range): boolean => a.first <= b.last && b.first <= a.last;

export const only = (value: bigint): Range => ({ first: value, last: value });

export const byFirst = (a: Range, b: Range): number => (a.first < b.first ? -1 : a.first > b.first ? 1 : 0);

/** The same addresses, in order, with no two ranges touching. */
export function union(ranges: Range[]): Range[] {
  const merged: Range[] = [];
  for (const { first, last } of [...ranges].sort(byFirst)) {
    const previous = merged.at(-1);
    if (!previous || first > previous.last + 1n) merged.push({ first, last });
    else if (last > previous.last) previous.last = last;
  }
  return merged;
}

export function subtract(ranges: Range[], removed: Range[]): Range[] {
  const holes = union(removed);
  const left: Range[] = [];
  let next = 0;
  for (let { first, last } of union(ranges)) {
    for (let hole = holes[next]; hole && hole.first <= last; hole = holes[++next]) {
      if (hole.first > first) left.push({ first, last: hole.first - 1n });
      if (hole.last >= first) first = hole.last + 1n;
      // This hole may reach into the next range too.
      if (hole.last > last) break;
    }
    if (first <= last) left.push({ first, last });
  }
  return left;
}

/** Two of the ranges that share an address, if there are any. */
export function firstOverlap<Item extends Range>(ranges: Item[]): [Item, Item] | undefined {
  let previous: Item | undefined;
  for (const range of [...ranges].sort(byFirst)) {
    if (previous && intersects(previous, range)) return [previous, range];
    previous = range;
  }
  return undefined;
}

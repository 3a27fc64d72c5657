/** Counting and sorting, in the reader's locale. */

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** `web9` comes before `web10`. */
export const collator = new Intl.Collator(undefined, { numeric: true });

/** The `extra-hardware` collector's rows, such as `["disk", "sda", "size", "480"]`, as objects that rules can read. */
import * as v from "valibot";
import type { JsonObject } from "../../json.ts";

const key = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const row = v.strictTuple([key, key, key, v.unknown()]);

/** It has no prototype, since the ramdisk chooses the keys. */
const table = <Value>(): Record<string, Value> => Object.create(null);

/** It passes over the rows that it cannot read. */
export function nestRows(rows: unknown[]): JsonObject {
  const nested = table<Record<string, JsonObject>>();
  for (const each of rows) {
    const read = v.safeParse(row, each);
    if (!read.success) continue;
    const [kind, device, name, value] = read.output;
    nested[kind] ??= table();
    nested[kind][device] ??= table();
    nested[kind][device][name] =
      typeof value === "string" && /^-?\d{1,15}$/.test(value) ? Number(value) : value;
  }
  return nested;
}

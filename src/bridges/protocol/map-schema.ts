import * as v from "valibot";

/** For keys of a user's choosing. `v.record` silently drops `prototype` and `constructor`; this keeps every key. */
export const mapOf = <Value>(value: v.GenericSchema<Value>, key: v.GenericSchema<string> = v.string()) =>
  v.custom<Record<string, Value>>(
    (map) =>
      typeof map === "object" &&
      map !== null &&
      Object.entries(map).every(([name, each]) => v.is(key, name) && v.is(value, each)),
  );

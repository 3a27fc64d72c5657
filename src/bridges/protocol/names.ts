import * as v from "valibot";
import { hostName } from "./guests.ts";

export const nameCommands = {
  /** Null if the name does not resolve. With `probe`, it also tries whether anything answers at the address. */
  "names.resolve": {
    args: v.object({ host: hostName, name: hostName, probe: v.boolean() }),
    result: v.nullable(
      v.object({ name: hostName, address: v.pipe(v.string(), v.ip()), isInUse: v.boolean() }),
    ),
    query: true,
  },
} as const;

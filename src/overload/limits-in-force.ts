/** The settings that every request needs. None waits for them: it goes by the last that were read. */
import * as v from "valibot";
import type { Context } from "../context.ts";
import { currentSettings } from "../settings/store.ts";
import { overloadSettings } from "./settings-schema.ts";

/** With the lifetime of the cache behind it, under the 5 s that settings promise. */
const LOOK_EVERY_MS = 500;

let limits = v.parse(v.object(overloadSettings), {});
let lookedAt = 0;

export function limitsInForce({ db, defer }: Context): typeof limits {
  const now = Date.now();
  if (now - lookedAt >= LOOK_EVERY_MS) {
    lookedAt = now;
    const read = async () => {
      limits = await currentSettings.get(db).catch(() => limits);
    };
    defer(read());
  }
  return limits;
}

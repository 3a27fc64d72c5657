/** The `[switches]` table of the bridge's config. Each message reads on from the name of its key. */
import * as v from "valibot";

const MAX_TIMEOUT_SECONDS = 600;
const SECONDS = `must be a whole number of seconds, from 1 to ${MAX_TIMEOUT_SECONDS}`;
const COMMAND = 'must be a list: an absolute path and its arguments, as in ["/usr/local/bin/switch-hook"]';

export const switchesConfig = v.pipe(
  v.strictObject({
    hook: v.optional(
      v.pipe(
        v.array(v.string(COMMAND), COMMAND),
        v.check((words) => words[0]?.startsWith("/") === true && !words.join().includes("\0"), COMMAND),
      ),
    ),
    timeout_seconds: v.optional(
      v.pipe(
        v.number(SECONDS),
        v.integer(SECONDS),
        v.minValue(1, SECONDS),
        v.maxValue(MAX_TIMEOUT_SECONDS, SECONDS),
      ),
    ),
    /** Something else configures the switches, or there are none. */
    unmanaged: v.optional(v.boolean("must be true or false")),
  }),
  v.check(
    ({ hook, unmanaged = false }) => (hook === undefined) === unmanaged,
    "needs either hook, or unmanaged = true",
  ),
  v.check(
    ({ hook, timeout_seconds }) => hook !== undefined || timeout_seconds === undefined,
    "has timeout_seconds, but no hook for it to limit",
  ),
);

export type SwitchesConfig = v.InferOutput<typeof switchesConfig>;

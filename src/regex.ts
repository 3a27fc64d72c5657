/** Users' regular expressions run on RE2, whose time is linear in the text. JavaScript's own can take years. */
import { RE2JS, RE2JSException } from "re2js";
import { invalid } from "./errors.ts";

const MAX_LENGTH = 1000;
const MAX_UNROLLED_SIZE = 50_000;
/** Of counts inside one another, multiplied. */
const RE2_MAX_REPEATS = 1000;
/** Compiling an instruction costs about as much as running it over this many characters. */
export const COMPILING_STEPS = 100;

/** At least the size of its program, which RE2 lets grow beyond a Worker's memory. */
function unrolledSize(regex: string): number {
  let [size, groupRepeats] = [regex.length, 1];
  // An empty `\Q\E` can stand between a group and its count.
  for (const [, group, least, most] of regex.matchAll(/(\)|\\E)?\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.max(1, Number(most || least));
    if (group) groupRepeats *= count;
    else size += count;
  }
  return size * Math.min(groupRepeats, RE2_MAX_REPEATS);
}

/** Its errors do not quote the expression, which may be a sensitive rule's. */
export function compileRegex(regex: string): RE2JS {
  if (regex.length > MAX_LENGTH) throw invalid(`Invalid regex: expected at most ${MAX_LENGTH} characters`);
  if (unrolledSize(regex) > MAX_UNROLLED_SIZE) throw invalid("Invalid regex: it repeats too much");
  try {
    return RE2JS.compile(regex, RE2JS.DISABLE_UNICODE_GROUPS);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw invalid("Invalid regex: expected RE2's syntax, which has no lookaround or backreferences");
  }
}

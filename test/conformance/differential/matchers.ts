/** The words in which an API's deliberate differences are written. */
import type { Difference } from "./dialect.ts";

export type Matcher = (difference: Difference) => boolean;

export const any =
  (...matchers: Matcher[]): Matcher =>
  (difference) =>
    matchers.some((matches) => matches(difference));
export const all =
  (...matchers: Matcher[]): Matcher =>
  (difference) =>
    matchers.every((matches) => matches(difference));

/** Matched against the method, the path and the JSON body, with spaces between. */
export const asking =
  (pattern: RegExp): Matcher =>
  ({ request: { method, path, body } }) =>
    pattern.test([method, path, JSON.stringify(body)].join(" ").trim());

export const before =
  (version: number): Matcher =>
  ({ request }) =>
    typeof request.version === "number" && request.version < version;

/** As in `statuses("500", "4..")`: upstream's, then Rackwire's. */
export const statuses =
  (theirs: string, ours: string): Matcher =>
  ({ where, upstream, rackwire }) =>
    where === "status" && new RegExp(`^(${theirs}) (${ours})$`).test(`${upstream} ${rackwire}`);

export const place =
  (pattern: RegExp): Matcher =>
  ({ where }) =>
    pattern.test(where);
export const upstreamHas =
  (value: unknown): Matcher =>
  ({ upstream }) =>
    upstream === value;
export const rackwireHas =
  (value: unknown): Matcher =>
  ({ rackwire }) =>
    rackwire === value;
export const bothText: Matcher = ({ upstream, rackwire }) =>
  typeof upstream === "string" && typeof rackwire === "string";

/** Query parameters that several of Rackwire's own lists take. */
import * as v from "valibot";

export const wholeNumber = v.pipe(
  v.string(),
  v.regex(/^\d{1,15}$/, "expected a whole number"),
  v.transform(Number),
);

export const pageLimit = v.optional(v.pipe(wholeNumber, v.minValue(1), v.maxValue(1000)), "100");

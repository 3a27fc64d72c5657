import * as v from "valibot";

export const whole = (least: number, most: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
export const seconds = (initial: number) => v.optional(whole(1, 30 * 86_400), initial);

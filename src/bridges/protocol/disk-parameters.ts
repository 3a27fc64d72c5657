/** Each template's parameters, under upstream's names. Both ends check them with these schemas. */
import * as v from "valibot";
import type { DiskTemplate } from "./disks.ts";

/** LVM's own alphabet, without the names that would be read as an option or a folder. */
export const lvmName = v.pipe(
  v.string(),
  v.regex(/^[\w+][\w+.-]{0,99}$/, "must be a name of letters, digits and + _ . -"),
);

const between = (least: number, most: number) => {
  const message = `must be a whole number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
};

export const stripes = between(1, 128);
const kibibytesPerSecond = (least: number) => between(least, 4 * 2 ** 20);
const noOptions = v.literal("", "must be empty: Rackwire passes no free-form options to DRBD");

export const drbdParameters = v.object({
  "c-delay-target": v.optional(between(1, 100), 1),
  "c-fill-target": v.optional(between(0, 2 ** 20), 0),
  "c-max-rate": v.optional(kibibytesPerSecond(250), 61440),
  "c-min-rate": v.optional(kibibytesPerSecond(0), 4096),
  "c-plan-ahead": v.optional(between(1, 300), 20),
  "data-stripes": v.optional(stripes, 1),
  /** What is switched off: nothing, or any of barriers, drain and flushes. */
  "disk-barriers": v.optional(
    v.pipe(v.string(), v.regex(/^(n|[bdf]{1,3})$/, "must be n, or any of b, d and f")),
    "n",
  ),
  "disk-custom": v.optional(noOptions, ""),
  "dynamic-resync": v.optional(v.boolean(), false),
  /** As upstream, true switches them off. */
  "meta-barriers": v.optional(v.boolean(), false),
  "meta-stripes": v.optional(stripes, 1),
  /** Empty for the group that holds the data. */
  metavg: v.optional(v.union([v.literal(""), lvmName], "must name a volume group"), ""),
  "net-custom": v.optional(noOptions, ""),
  protocol: v.optional(v.picklist(["A", "B", "C"], "must be A, B or C"), "C"),
  "resync-rate": v.optional(kibibytesPerSecond(1), 61440),
});

export const plainParameters = v.object({ stripes: v.optional(stripes, 1) });

export type DrbdParameters = v.InferOutput<typeof drbdParameters>;

export const DISK_PARAMETERS = {
  diskless: v.object({}),
  file: v.object({}),
  sharedfile: v.object({}),
  plain: plainParameters,
  drbd: drbdParameters,
} satisfies Record<DiskTemplate, unknown>;

export const DISK_DEFAULTS: Record<DiskTemplate, Record<string, string | number | boolean>> = {
  diskless: {},
  file: {},
  sharedfile: {},
  plain: v.parse(plainParameters, {}),
  drbd: v.parse(drbdParameters, {}),
};

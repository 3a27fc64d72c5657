import * as v from "valibot";
import { document, flag, integer, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { described, identified, named, searchable, tagged } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { NUMBERED_TYPES } from "../settings-schema.ts";

const bound = { input: is.integer(1, 2 ** 32 - 1), required: true } as const;

export const segmentRanges = new Resource({
  table: "network_segment_ranges",
  key: "uuid",
  fields: {
    ...identified,
    ...named,
    ...described,
    ...tagged,
    /** It mirrors a setting. */
    default: flag(false),
    shared: flag(true, { input: is.boolean, only: "create" }),
    project_id: optionalText({ input: is.string(), only: "create", ...searchable }),
    network_type: text({ input: is.oneOf(NUMBERED_TYPES), only: "create", required: true, filterable: true }),
    physical_network: optionalText({ input: v.nullable(is.string(64)), only: "create", filterable: true }),
    minimum: integer(bound),
    maximum: integer(bound),
    used: document({ virtual: true }),
    available: json<number[]>([], { virtual: true }),
  },
});

export type SegmentRange = RowOf<typeof segmentRanges>;

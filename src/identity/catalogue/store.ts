import * as v from "valibot";
import { flag, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { description, enabled, extra, id, unsupported, words } from "../conventions/definition.ts";

export const INTERFACES = ["public", "internal", "admin"] as const;

/** One of this origin's own APIs. */
const built_in = flag(false, { internal: true });

const url = v.pipe(
  words(1024),
  v.regex(/^([a-z][a-z\d+.-]*:\/\/\S+|\/\S*)$/i, "expected a URL, or a path on this origin"),
  v.check(
    (given) => !/[%$]\((?!(project|tenant|user)_id\)s)/.test(given),
    "only %(project_id)s and %(user_id)s can be filled in",
  ),
);

export const regions = new Resource({
  table: "regions",
  key: "uuid",
  fields: {
    uuid: text({ unique: true, input: words(255), only: "create" }),
    description,
    parent_region_id: unsupported("Regions within regions"),
    extra,
  },
});

export const services = new Resource({
  table: "services",
  key: "uuid",
  fields: {
    uuid: id,
    type: text({ input: words(255), required: true, filter: 0 }),
    name: text({ input: v.pipe(v.string(), v.maxLength(255)), filter: 0 }),
    description,
    enabled,
    extra,
    built_in,
  },
});

export const endpoints = new Resource({
  table: "endpoints",
  key: "uuid",
  fields: {
    uuid: id,
    service_id: text({ input: words(64), required: true, filter: 0, references: () => services.table.uuid }),
    interface: text({ input: v.picklist(INTERFACES), required: true, filter: 0 }),
    region_id: optionalText({
      input: v.nullable(words(255)),
      filter: 0,
      references: () => regions.table.uuid,
    }),
    /** The older name of `region_id`. */
    region: optionalText({ virtual: true, input: words(255) }),
    /** A path stands for that path on whichever origin was asked. */
    url: text({ input: url, required: true }),
    enabled,
    extra,
    built_in,
  },
});

export type Endpoint = RowOf<typeof endpoints>;

import { index, primaryKey, sqliteTable, text as textColumn } from "drizzle-orm/sqlite-core";
import * as v from "valibot";
import { flag, json, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { identified, named, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";

const shared = {
  ...identified,
  description: text({
    input: v.pipe(
      v.nullable(is.string(1024)),
      v.transform((given) => given ?? ""),
    ),
    ...searchable,
  }),
  enabled: flag(true, { input: is.boolean, ...searchable }),
};

export const flavors = new Resource({
  table: "network_flavors",
  key: "uuid",
  fields: {
    ...shared,
    ...named,
    service_type: text({ input: is.string(), required: true, only: "create", ...searchable }),
    service_profiles: json<string[]>([], {
      input: v.pipe(is.list(is.uuid), v.maxLength(0, "Add profiles at /flavors/<id>/service_profiles")),
      virtual: true,
    }),
  },
});

export const serviceProfiles = new Resource({
  table: "service_profiles",
  key: "uuid",
  fields: {
    ...shared,
    driver: text({ input: is.string(1024), ...searchable }),
    metainfo: text({ input: is.string(4096), sortable: true }),
  },
});

export const flavorProfiles = sqliteTable(
  "network_flavor_profiles",
  {
    flavor_id: textColumn()
      .notNull()
      .references(() => flavors.table.uuid),
    profile_id: textColumn()
      .notNull()
      .references(() => serviceProfiles.table.uuid),
  },
  (table) => [
    primaryKey({ columns: [table.flavor_id, table.profile_id] }),
    index("network_flavor_profiles_profile_id").on(table.profile_id),
  ],
);

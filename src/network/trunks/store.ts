import { integer, sqliteTable, text as textColumn, uniqueIndex } from "drizzle-orm/sqlite-core";
import { choice, flag, json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { named, searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { ports } from "../ports/store.ts";
import { type Subport, subportList } from "./subport-schema.ts";

export const trunks = new Resource({
  table: "network_trunks",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    admin_state_up: flag(true, { input: is.boolean, ...searchable }),
    port_id: text({
      input: is.uuid,
      only: "create",
      required: true,
      unique: true,
      references: () => ports.table.uuid,
      ...searchable,
    }),
    status: choice<"ACTIVE" | "DOWN">("DOWN", searchable),
    sub_ports: json<Subport[]>([], { input: subportList, only: "create", virtual: true }),
  },
});

export type Trunk = RowOf<typeof trunks>;

export const subportTable = sqliteTable(
  "network_subports",
  {
    port_id: textColumn()
      .primaryKey()
      .references(() => ports.table.uuid),
    trunk_id: textColumn()
      .notNull()
      .references(() => trunks.table.uuid),
    segmentation_type: textColumn().notNull(),
    segmentation_id: integer().notNull(),
  },
  (table) => [
    uniqueIndex("network_subports_segmentation").on(
      table.trunk_id,
      table.segmentation_type,
      table.segmentation_id,
    ),
  ],
);

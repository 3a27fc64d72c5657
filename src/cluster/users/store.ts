import { cached } from "../../db/cached.ts";
import { json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";

export const SEALED_LABEL = "rapi-password";

export const rapiUsers = new Resource({
  table: "cluster_users",
  key: "name",
  fields: {
    name: text({ unique: true }),
    options: json<("read" | "write")[]>([]),
    /** The password's HA1, which is too quick to guess at to be stored bare. */
    sealed: text(),
  },
});

export type RapiUser = RowOf<typeof rapiUsers>;

export const currentRapiUsers = cached(() => rapiUsers.all());

/** The fields that most resources have. Every table's key is `uuid`, which the API calls `id`. */
import { flag, json, text } from "../../resources/field.ts";
import * as is from "./scalars.ts";

export const searchable = { filterable: true, sortable: true } as const;

export const identified = { uuid: text({ as: "id", unique: true, ...searchable }) };

/** Shown, and accepted, as `tenant_id` too. */
export const owned = { project_id: text({ input: is.string(), only: "create", index: true, ...searchable }) };

export const named = { name: text({ input: is.name, ...searchable }) };

/** A partial index, which costs a row with no name nothing. `equalsText` can use it. */
export const byName = { name: "name", on: "name", where: "name != ''" } as const;

export const described = { description: text({ input: is.string(), filterable: true }) };

/** A collection with this field gets the tag routes and filters. */
export const tagged = { tags: json<string[]>([], { input: is.tags, only: "create" }) };

/** For a collection with an `rbacType`: whether it is shared with the caller, and if set, with everyone. */
export const shareable = { shared: flag(false, { input: is.boolean, virtual: true, filterable: true }) };

export const standardFields = { ...identified, ...owned, ...described, ...tagged };

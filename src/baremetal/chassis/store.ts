import { document, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { object, string, uuid } from "../conventions/scalars.ts";

export const chassis = new Resource({
  table: "chassis",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    description: optionalText({ input: string(255), summary: true }),
    extra: document({ input: object }),
    /** Links. */
    nodes: json<unknown[]>([], { virtual: true }),
  },
});

export type Chassis = RowOf<typeof chassis>;

import { json, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { identified, named, owned, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { networkList } from "./addresses-schema.ts";

export const addressGroups = new Resource({
  table: "network_address_groups",
  key: "uuid",
  fields: {
    ...identified,
    ...owned,
    ...named,
    description: text({ input: is.string(1024), ...searchable }),
    addresses: json<string[]>([], {
      input: networkList,
      only: "create",
    }),
  },
});

import { Resource } from "../../resources/resource.ts";
import { identified, named, owned, shareable } from "../conventions/attributes-schema.ts";
import { ipVersion } from "../subnets/input-schema.ts";

export const addressScopes = new Resource({
  table: "address_scopes",
  key: "uuid",
  fields: {
    ...identified,
    ...owned,
    ...named,
    shared: { ...shareable.shared, sortable: true },
    ip_version: ipVersion,
  },
});

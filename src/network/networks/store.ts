import { flag, integer, json, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { zoneHints } from "../agents/store.ts";
import { byName, named, searchable, shareable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";

const fixedFlag = { input: is.boolean, only: "create", filterable: true } as const;

/** Other folders add the rest: `segments/` the provider attributes, `subnets/` the subnets, and so on. */
export const networks = new Resource({
  table: "networks",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    ...shareable,
    admin_state_up: flag(true, { input: is.boolean, ...searchable }),
    status: text(searchable),
    /** A user's 0 stands for the most that its segments carry. */
    mtu: integer({ input: is.integer(0), ...searchable }),
    external: flag(false, { as: "router:external", input: is.boolean, filterable: true }),
    is_default: flag(false, { input: is.boolean, filterable: true }),
    port_security_enabled: flag(true, { input: is.boolean }),
    dns_domain: text({ input: is.dnsDomain }),
    vlan_transparent: flag(false, fixedFlag),
    qinq: flag(false, fixedFlag),
    availability_zone_hints: json<string[]>([], {
      input: zoneHints,
      only: "create",
      sortable: true,
    }),
    availability_zones: json<string[]>([], { virtual: true }),
  },
  partialIndexes: [byName, { name: "external", on: "id", where: "external = 1" }],
});

export type Network = RowOf<typeof networks>;

/** The `network_id` of whatever is made on a network and stays there. */
export const parentNetwork = text({
  input: is.uuid,
  only: "create",
  required: true,
  index: true,
  references: () => networks.table.uuid,
  ...searchable,
});

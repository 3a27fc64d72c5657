import * as v from "valibot";
import type { JsonObject } from "../../json.ts";
import { json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { networks } from "../networks/store.ts";
import { ports } from "../ports/store.ts";
import { routers } from "../routers/store.ts";

const relativeName = is.textAs("relative domain name", (given) => {
  const name = given.toLowerCase();
  return is.isDnsName(name) && !name.endsWith(".") && name.length <= 252 ? name : undefined;
});

export const floatingIps = new Resource({
  table: "floating_ips",
  key: "uuid",
  fields: {
    ...standardFields,
    floating_network_id: text({
      input: is.uuid,
      required: true,
      only: "create",
      index: true,
      references: () => networks.table.uuid,
      ...searchable,
    }),
    floating_ip_address: optionalText({
      input: v.nullable(is.ip),
      only: "create",
      index: true,
      ...searchable,
    }),
    /** Where to take the address from. It is never shown. */
    subnet_id: optionalText({ input: v.nullable(is.uuid), only: "create", virtual: true }),
    /** The port that holds the address on the external network. */
    floating_port_id: text({ internal: true, unique: true, references: () => ports.table.uuid }),
    port_id: optionalText({
      input: v.nullable(is.uuid),
      references: () => ports.table.uuid,
      filterable: true,
    }),
    fixed_ip_address: optionalText({ input: v.nullable(is.ip), ...searchable }),
    /** Set while it is associated with a port, or has forwardings. */
    router_id: optionalText({
      input: v.nullable(is.uuid),
      index: "sparse",
      references: () => routers.table.uuid,
      ...searchable,
    }),
    dns_name: text({ input: relativeName, only: "create" }),
    dns_domain: text({ input: is.dnsDomain, only: "create" }),
    status: text({ virtual: true, ...searchable }),
    port_details: json<JsonObject | null>(null, { virtual: true }),
  },
  uniqueTogether: [["port_id", "fixed_ip_address", "floating_network_id"]],
});

export type FloatingIp = RowOf<typeof floatingIps>;

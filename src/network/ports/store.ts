import { sql } from "drizzle-orm";
import * as v from "valibot";
import { choice, document, flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { byName, named, searchable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { parentNetwork } from "../networks/store.ts";
import * as input from "./input-schema.ts";

export type { AskedIp, FixedIp } from "./input-schema.ts";

/** The conditions of the partial indexes, as text for `sql.raw`. */
export const HAS_PAIRS = "allowed_address_pairs != '[]'";
export const IS_NOT_NORMAL = "vnic_type != 'normal'";
export const HAS_FAILED = "vif_type = 'binding_failed'";

/** Other folders add its security groups, QoS policy and trunk. */
export const ports = new Resource({
  table: "network_ports",
  key: "uuid",
  fields: {
    ...standardFields,
    ...named,
    network_id: parentNetwork,
    admin_state_up: flag(true, { input: is.boolean, ...searchable }),
    status: choice<"DOWN" | "ACTIVE" | "N/A">("DOWN", searchable),
    /** A user's null asks for a new one. */
    mac_address: text({ input: input.orBlank(is.mac), ...searchable }),
    /** In the order of their text. `ip_allocations` has the same, for uniqueness and for searches. */
    fixed_ips: json<input.FixedIp[]>([], { input: input.fixedIps }),
    ip_allocation: choice<"immediate" | "deferred" | "none">("immediate", searchable),
    device_id: text({ input: is.string(), index: true, ...searchable }),
    device_owner: text({ input: is.string(), ...searchable }),
    device_profile: optionalText({ input: v.nullable(is.string()), only: "create" }),
    numa_affinity_policy: optionalText({
      input: v.nullable(is.oneOf(["required", "preferred", "legacy", "socket"])),
    }),
    port_security_enabled: flag(true, { input: is.boolean }),
    allowed_address_pairs: json<input.AddressPair[]>([], { input: input.addressPairs }),
    extra_dhcp_opts: json<input.DhcpOption[]>([], { input: input.dhcpOptions }),
    dns_name: text({ input: input.dnsName }),
    dns_domain: text({ input: is.dnsDomain }),
    dns_assignment: json<unknown[]>([], { virtual: true }),
    host_id: text({
      as: "binding:host_id",
      input: input.orBlank(is.string()),
      filterable: true,
      index: true,
    }),
    vnic_type: choice<string>("normal", { as: "binding:vnic_type", input: input.vnicType }),
    profile: document({ as: "binding:profile", input: input.profile }),
    vif_type: choice<string>("unbound", { as: "binding:vif_type" }),
    vif_details: document({ as: "binding:vif_details" }),
  },
  uniqueTogether: [["mac_address", "network_id"]],
  partialIndexes: [
    byName,
    { name: "with_pairs", on: "network_id", where: HAS_PAIRS },
    { name: "not_normal", on: "id", where: IS_NOT_NORMAL },
    { name: "failed", on: "id", where: HAS_FAILED },
  ],
});

export type Port = RowOf<typeof ports>;

/** All that a port's binding and status depend on, for reading many ports at once. */
export const BINDING_COLUMNS = sql.raw(
  "uuid, revision, network_id, device_owner, admin_state_up, status, host_id, vnic_type, profile, vif_type, vif_details",
);

import { isJsonObject } from "../../json.ts";
import type { RowOf } from "../../resources/resource.ts";
import { formatCidr, parseIpOrCidr } from "../addresses/cidr.ts";
import type { Collection } from "../conventions/definition.ts";
import { defineCollection } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { parseAttribute } from "../conventions/input.ts";
import * as is from "../conventions/scalars.ts";
import { addressGroups } from "./store.ts";

function sentAddresses(body: unknown): Set<string> {
  const sent = parseAttribute("addresses", is.list(is.string()), isJsonObject(body) ? body.addresses : null);
  return new Set(
    sent.map((text) => {
      const cidr = parseIpOrCidr(text);
      if (!cidr) throw fault(400, "AddrFormatError", `invalid IPNetwork ${text}`);
      return formatCidr(cidr);
    }),
  );
}

const listed = (addresses: string[]) => `['${addresses.slice(0, 100).join("', '")}']`;

export const addressGroupCollection: Collection<RowOf<typeof addressGroups>> = defineCollection({
  resource: addressGroups,
  member: "address_group",
  plural: "address_groups",
  notFound: (id) => fault(404, "AddressGroupNotFound", `Address group ${id} could not be found.`),
  rbacType: "address_group",
  lenientMarker: true,

  beforeCreate(_, items) {
    // Upstream adds the first addresses as a change of their own.
    for (const { row } of items) if (row.addresses.length > 0) row.revision = 1;
  },
  actions: {
    add_addresses: {
      async plan(batch, group, body) {
        const sent = sentAddresses(body);
        const held = group.addresses.filter((address) => sent.has(address));
        if (held.length > 0) {
          const message = `Addresses ${listed(held)} already exist in the address group ${group.uuid}.`;
          throw fault(400, "AddressesAlreadyExist", message);
        }
        await batch.update(addressGroupCollection, group, { addresses: [...group.addresses, ...sent] });
      },
    },
    remove_addresses: {
      async plan(batch, group, body) {
        const sent = sentAddresses(body);
        const held = new Set(group.addresses);
        const missing = [...sent].filter((address) => !held.has(address));
        if (missing.length > 0) {
          const message = `Addresses ${listed(missing)} not found in the address group ${group.uuid}.`;
          throw fault(404, "AddressesNotFound", message);
        }
        const addresses = group.addresses.filter((address) => !sent.has(address));
        await batch.update(addressGroupCollection, group, { addresses });
      },
    },
  },
});

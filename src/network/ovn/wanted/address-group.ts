import { sql } from "drizzle-orm";
import { addressGroups } from "../../address-groups/store.ts";
import { factsOf, idsOf, type Kind, themselves } from "./kind.ts";
import { addressSetName, texts } from "./names.ts";

export const addressGroupKind: Kind<{ uuid: string; revision: number; addresses: string[] }> = {
  name: "address_group",
  all: idsOf(addressGroups.table),
  reachedBy: { addressGroup: themselves },
  facts: sql`select ${factsOf(addressGroups, "own", ["uuid", "revision", "addresses"])}
    from ${addressGroups.table} as own where own.uuid = page.id`,
  wants: ({ uuid, revision, addresses }) => ({
    rows: ["ip4", "ip6"].map((family) => ({
      table: "Address_Set",
      columns: {
        name: addressSetName(uuid, family),
        addresses: addresses.filter((cidr) => cidr.includes(":") === (family === "ip6")),
        external_ids: texts({ "neutron:address_group_id": uuid, "neutron:revision_number": revision }),
      },
    })),
  }),
};

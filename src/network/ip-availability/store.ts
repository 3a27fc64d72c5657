import { sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import { document, integer, json, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { keysOf } from "../addresses/cidr.ts";
import type { IpVersion } from "../addresses/ip.ts";
import type { Range } from "../addresses/ranges.ts";
import { searchable } from "../conventions/attributes-schema.ts";
import { ipAllocations } from "../ipam/store.ts";

/** Another way to read the `networks` table. It adds nothing to the schema. */
export const availabilities = new Resource({
  table: "networks",
  key: "uuid",
  fields: {
    uuid: text({ as: "network_id", ...searchable }),
    name: text({ as: "network_name", filterable: true }),
    project_id: text({ filterable: true }),
    subnet_ip_availability: json<unknown[]>([], { virtual: true }),
    used_ips: integer({ virtual: true }),
    total_ips: integer({ virtual: true }),
    ip_availability_details: document({ virtual: true }),
  },
});

export interface Extent {
  subnetId: string;
  version: IpVersion;
  pools: Range[];
}

/** By subnet: how many of its addresses are held, and how many of those lie in its pools. */
export function usageOf(extents: Extent[]): Query<Map<string, { held: bigint; pooled: bigint }>> {
  const asked = extents.map(({ subnetId, version, pools }) => [
    subnetId,
    pools.map((pool) => keysOf({ ...pool, version })),
  ]);
  const held = sql`${ipAllocations} where subnet_id = subnet.value ->> 0`;
  return {
    statement: sql`select subnet.value ->> 0 as id, (select count(*) from ${held}) as held,
        (select count(*) from json_each(subnet.value -> 1) as pool cross join ${held}
          and address between pool.value ->> 'first' and pool.value ->> 'last') as pooled
      from json_each(${JSON.stringify(asked)}) as subnet`,
    decode: (rows) =>
      new Map(
        rows.map((row) => [
          String(row.id),
          { held: BigInt(Number(row.held)), pooled: BigInt(Number(row.pooled)) },
        ]),
      ),
  };
}

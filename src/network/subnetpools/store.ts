import { type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { guard } from "../../db/change.ts";
import { flag, integer, json, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { addressScopes } from "../address-scopes/store.ts";
import { searchable, shareable, standardFields } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { versionField } from "../subnets/input-schema.ts";

const prefixLength = integer({ input: is.integer(0), ...searchable });

export const prefixList = v.pipe(is.uniqueList(is.cidr), v.maxLength(5000, "Too many prefixes"));

export const subnetPools = new Resource({
  table: "subnet_pools",
  key: "uuid",
  fields: {
    ...standardFields,
    name: text({
      input: v.pipe(is.name, v.nonEmpty("'' Blank strings are not permitted")),
      required: true,
      ...searchable,
    }),
    shared: { ...shareable.shared, only: "create", sortable: true },
    prefixes: json<string[]>([], { input: prefixList, required: true }),
    ip_version: versionField,
    default_prefixlen: prefixLength,
    min_prefixlen: prefixLength,
    max_prefixlen: prefixLength,
    default_quota: optionalInteger({ input: is.integer(0), ...searchable }),
    is_default: flag(false, { input: is.boolean, ...searchable }),
    address_scope_id: optionalText({
      input: v.nullable(is.uuid),
      index: "sparse",
      references: () => addressScopes.table.uuid,
      ...searchable,
    }),
    /** Rises whenever its free space shrinks, which upstream does not count as a revision. */
    claims: integer({ internal: true }),
  },
});

export type SubnetPool = RowOf<typeof subnetPools>;

/** Of two changes that rely on a pool's free space as they read it, this lets only the first through. */
export function claim(pools: SubnetPool[]): SQL[] {
  if (pools.length === 0) return [];
  const read = JSON.stringify(pools.map((pool) => [pool.uuid, pool.claims]));
  return [
    sql`update ${subnetPools.table} set claims = claims + 1
      where (uuid, claims) in (select value ->> 0, value ->> 1 from json_each(${read}))`,
    guard(sql`changes() = ${pools.length}`),
  ];
}

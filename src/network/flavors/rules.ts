/** A flavor names service profiles, and a profile names the driver of a service provider. */
import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import type { RowOf } from "../../resources/resource.ts";
import { type Batch, defineCollection, type Session, type Stored } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { flavorProfiles, flavors, serviceProfiles } from "./store.ts";

/** The driver has upstream's name, which operators' profiles already hold. */
export const PROVIDERS = [
  {
    service_type: "L3_ROUTER_NAT",
    name: "ovn",
    default: true,
    driver: "neutron.services.ovn_l3.service_providers.ovn.OvnDriver",
  },
];

const SERVICE_TYPES =
  `CORE L3_ROUTER_NAT FLAVORS QOS trunk segments PORTFORWARDING LOGGING NETWORK_SEGMENT_RANGE
  auto-allocated-topology TAG timestamp network-ip-availability revision_plugin placement_report`.split(
    /\s+/,
  );

function providerOf(driver: string) {
  const provider = PROVIDERS.find((each) => each.driver === driver);
  if (provider) return provider;
  throw fault(404, "ServiceProfileDriverNotFound", `Service Profile driver ${driver} could not be found.`);
}

export const notAssociated = (flavor: string, profile: string) =>
  fault(
    404,
    "FlavorServiceProfileBindingNotFound",
    `Service Profile ${profile} is not associated with flavor ${flavor}.`,
  );

/** For each flavor, the provider that serves what is made with it. */
export async function nextProviders(session: Session, wanted: RowOf<typeof flavors>[]) {
  if (wanted.length === 0) return [];
  const ids = wanted.flatMap((flavor) => flavor.service_profiles);
  const profiles = await session.db.get(serviceProfiles.all(isAmong(serviceProfiles.table.uuid, ids)));
  return wanted.map((flavor) => {
    const profile = profiles.find(({ uuid }) => flavor.service_profiles.includes(uuid));
    if (!profile) throw notAssociated(flavor.uuid, "");
    if (!profile.enabled) throw fault(409, "ServiceProfileDisabled", "Service Profile is not enabled.");
    return { provider: providerOf(profile.driver).name, driver: profile.driver };
  });
}

export const flavorCollection = defineCollection({
  resource: flavors,
  member: "flavor",
  plural: "flavors",
  notFound: (id) => fault(404, "FlavorNotFound", `Flavor ${id} could not be found.`),
  revisions: false,
  derived: () => ({
    service_profiles: sql`select json_group_array(profile_id) from ${flavorProfiles}
      where flavor_id = ${flavors.table.uuid}`,
  }),
  beforeCreate(_, items) {
    const unknown = items.find(({ row }) => !SERVICE_TYPES.includes(row.service_type));
    if (unknown) throw fault(400, "InvalidServiceType", `Invalid service type: ${unknown.row.service_type}.`);
  },
  beforeDelete(batch, rows) {
    const ids = rows.map((row) => row.uuid);
    batch.write(sql`delete from ${flavorProfiles} where ${isAmong(flavorProfiles.flavor_id, ids)}`);
  },
});

const keepIfUsed = (batch: Batch, { uuid }: Stored) =>
  batch.refuseIf(sql`exists (select 1 from ${flavorProfiles} where profile_id = ${uuid})`, () =>
    fault(409, "ServiceProfileInUse", `Service Profile ${uuid} is used by some service instance.`),
  );

export const profileCollection = defineCollection({
  resource: serviceProfiles,
  member: "service_profile",
  plural: "service_profiles",
  notFound: (id) => fault(404, "ServiceProfileNotFound", `Service Profile ${id} could not be found.`),
  revisions: false,
  beforeCreate(_, items) {
    for (const { row } of items) {
      if (row.driver) providerOf(row.driver);
      else if (!row.metainfo) {
        throw fault(400, "ServiceProfileEmpty", "Service Profile needs either a driver or metainfo.");
      }
    }
  },
  beforeUpdate(batch, { row, given }) {
    if (given.driver) providerOf(given.driver);
    keepIfUsed(batch, row);
  },
  beforeDelete(batch, rows) {
    for (const row of rows) keepIfUsed(batch, row);
  },
});

import { sql } from "drizzle-orm";
import { empty, json } from "../../http/route.ts";
import { transact } from "../conventions/batch.ts";
import { computedList } from "../conventions/computed-list.ts";
import type { Feature, Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import { find } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { flavorCollection, nextProviders, notAssociated, PROVIDERS, profileCollection } from "./rules.ts";
import { flavorProfiles } from "./store.ts";

async function associate(session: Session): Promise<Response> {
  const flavor = session.param("flavor");
  const profile = parseAttribute("id", is.uuid, memberOf(session.body, "service_profile").id);
  await transact(session, async (batch) => {
    await batch.reference(flavorCollection, [flavor]);
    await batch.reference(profileCollection, [profile]);
    batch.onDuplicate("network_flavor_profiles.", () =>
      fault(
        409,
        "FlavorServiceProfileBindingExists",
        `Service Profile ${profile} is already associated with flavor ${flavor}.`,
      ),
    );
    batch.write(sql`insert into ${flavorProfiles} (flavor_id, profile_id) values (${flavor}, ${profile})`);
    batch.touch(flavorCollection, [flavor]);
  });
  // As upstream, the answer holds the flavor's id.
  return json({ service_profile: { id: flavor } }, 201);
}

async function association(session: Session) {
  const [flavor, profile] = [
    await find(session, flavorCollection, session.param("flavor")),
    session.param("id"),
  ];
  if (!flavor.service_profiles.includes(profile)) throw notAssociated(flavor.uuid, profile);
  return { flavor, profile };
}

async function dissociate(session: Session): Promise<Response> {
  await transact(session, async (batch) => {
    const { flavor, profile } = await association(session);
    batch.unchanged(flavorCollection, [flavor]);
    batch.write(
      sql`delete from ${flavorProfiles} where flavor_id = ${flavor.uuid} and profile_id = ${profile}`,
    );
    batch.touch(flavorCollection, [flavor.uuid]);
  });
  return empty(204);
}

const PROFILES = "/flavors/:flavor/service-profiles";

export const flavorFeature: Feature = {
  extensions: { flavors: "Neutron Service Flavors", "service-type": "Neutron Service Type Management" },
  collections: [flavorCollection, profileCollection],
  routes: [
    { method: "POST", path: PROFILES, policy: "create_flavor_service_profile", handle: associate },
    {
      method: "DELETE",
      path: `${PROFILES}/:id`,
      policy: "delete_flavor_service_profile",
      handle: dissociate,
    },
    {
      method: "GET",
      path: `${PROFILES}/:id`,
      policy: "get_flavor_service_profile",
      handle: async (session) => json({ service_profile: { id: (await association(session)).profile } }),
    },
    {
      method: "GET",
      path: "/flavors/:flavor/next-providers/:id",
      policy: "get_service_profile",
      async handle(session) {
        const flavor = await find(session, flavorCollection, session.param("flavor"));
        const [provider] = await nextProviders(session, [flavor]);
        return json({ next_provider: provider });
      },
    },
    {
      method: "GET",
      path: "/service-providers",
      policy: "get_service_provider",
      async handle(session) {
        const providers = PROVIDERS.map(({ driver: _, ...shown }) => shown);
        return computedList(session, "service_providers", providers, ["service_type", "name", "default"]);
      },
    },
  ],
};

/** The router itself. Its gateways, interfaces and routes each add their part from a file of their own. */
import { sql } from "drizzle-orm";
import { isJsonObject } from "../../json.ts";
import { checkZonesExist } from "../agents/rules.ts";
import { defineCollection } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { flavorCollection, nextProviders } from "../flavors/rules.ts";
import { gatewaysOf, type Router, routers } from "./store.ts";

function checkHighlyAvailable({ ha }: Partial<Router>): void {
  if (ha === false) throw invalidInput("Provider ovn does not support ha=False");
}

export const routerCollection = defineCollection({
  resource: routers,
  member: "router",
  plural: "routers",
  notFound: (id) => fault(404, "RouterNotFound", `Router ${id} could not be found`),
  quota: "router",
  firstRevision: 1,
  lock({ uuid, external_gateway_info: gateway }, operation) {
    if (operation !== "create") return uuid;
    return isJsonObject(gateway) ? gateway.network_id : undefined;
  },
  derived: () => ({
    external_gateways: gatewaysOf(sql`${routers.table.uuid}`),
    availability_zones: sql`${routers.table.availability_zone_hints}`,
  }),

  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    const flavors = await batch.reference(
      flavorCollection,
      rows.flatMap((row) => row.flavor_id ?? []),
    );
    await nextProviders(batch.session, [...flavors.values()]);
    for (const flavor of flavors.values()) {
      if (!flavor.enabled) throw fault(409, "FlavorDisabled", "Flavor is not enabled.");
    }
    await checkZonesExist(
      batch.session,
      rows.flatMap((row) => row.availability_zone_hints),
    );
    for (const row of rows) {
      checkHighlyAvailable(row);
      row.status = "ACTIVE";
      row.ha ??= row.flavor_id === null;
      row.enable_default_route_ecmp ??= false;
      row.enable_default_route_bfd ??= false;
    }
  },
  beforeUpdate(_, { before, given, row }) {
    checkHighlyAvailable(given);
    row.ha ??= before.ha;
    row.enable_default_route_ecmp ??= before.enable_default_route_ecmp;
    row.enable_default_route_bfd ??= before.enable_default_route_bfd;
  },
  show(_, items) {
    for (const { row, view } of items) {
      const [first] = row.external_gateways;
      view.external_gateway_info = first ? { ...first, enable_snat: row.enable_snat } : null;
    }
  },
});

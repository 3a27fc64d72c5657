import { eq, sql } from "drizzle-orm";
import { ApiError, invalid } from "../../errors.ts";
import type { Route } from "../../http/route.ts";
import { byId } from "../conventions/collection.ts";
import { collectionRoutes } from "../conventions/collection-routes.ts";
import { absoluteUrl } from "./catalogue.ts";
import { endpoints, regions, services } from "./store.ts";

function refuseBuiltIn(row: { built_in: boolean }): void {
  if (row.built_in)
    throw new ApiError(403, "Rackwire's own services and endpoints can be disabled, but not deleted.");
}

export const catalogueRoutes: Route[] = [
  ...collectionRoutes({
    name: "region",
    resource: regions,
    filters: { parent_region_id: () => sql`false` },
    async removal(call, region) {
      if (await call.db.get(endpoints.one(eq(endpoints.table.region_id, region.uuid)))) {
        throw new ApiError(403, `The region ${region.uuid} has endpoints. Delete or move them first.`);
      }
      return [];
    },
  }),
  ...collectionRoutes({
    name: "service",
    resource: services,
    async removal(_call, service) {
      refuseBuiltIn(service);
      return [sql`delete from ${endpoints.table} where service_id = ${service.uuid}`];
    },
  }),
  ...collectionRoutes({
    name: "endpoint",
    resource: endpoints,
    derive: (endpoint, call) => ({ region: endpoint.region_id, url: absoluteUrl(call, endpoint) }),
    async complete(call, endpoint) {
      const region_id = endpoint.region ?? endpoint.region_id;
      const [service, region] = await call.db.read(
        byId(services, endpoint.service_id),
        byId(regions, region_id),
      );
      if (!service) throw invalid(`There is no service ${endpoint.service_id}.`);
      if (region_id !== null && !region) throw invalid(`There is no region ${region_id}. Create it first.`);
      if (endpoint.built_in && !service.built_in) throw invalid("This endpoint cannot move to that service.");
      return { ...endpoint, region_id };
    },
    async removal(_call, endpoint) {
      refuseBuiltIn(endpoint);
      return [];
    },
  }),
];

/** The service catalogue that comes with a token. */
import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Api, OpenCall } from "../../http/route.ts";
import { entryFor } from "../conventions/collection.ts";
import { newId } from "../conventions/definition.ts";
import { seedOnce } from "../seed-store.ts";
import { type Endpoint, endpoints, INTERFACES, regions, services } from "./store.ts";

const REGION = "RegionOne";

export type Listed = Pick<Api, "service" | "cataloguePrefix">;

/** Enters this origin's APIs, each the first time that it is seen. */
export async function enterApis(context: Context, apis: Listed[]): Promise<void> {
  for (const { service: declared, cataloguePrefix = "" } of apis) {
    if (!declared) continue;
    const { type, name, path = "" } = declared;
    await seedOnce(context, `service ${type}`, async () => {
      const service = services.build({ uuid: newId(), type, name, built_in: true });
      const common = {
        service_id: service.uuid,
        region_id: REGION,
        url: cataloguePrefix + path,
        built_in: true,
      };
      const writes = [
        sql`insert or ignore into ${regions.table} (uuid, created_at) values ${[REGION, Date.now()]}`,
        services.insert(service),
        ...INTERFACES.map((each) =>
          endpoints.insert(endpoints.build({ ...common, uuid: newId(), interface: each })),
        ),
      ];
      return { writes, entries: [entryFor("service", "created", service)] };
    });
  }
}

export const absoluteUrl = (call: OpenCall, { url }: Endpoint): string =>
  url.startsWith("/") ? call.url.origin + url : url;

export async function readCatalogue(call: OpenCall, who: { userId: string; projectId: string | null }) {
  const [allServices, allEndpoints] = await call.db.read(
    services.all(sql`enabled`),
    endpoints.all(sql`enabled`),
  );
  const show = (endpoint: Endpoint) => {
    if (who.projectId === null && /[%$]\((project|tenant)_id\)s/.test(endpoint.url)) return [];
    const url = absoluteUrl(call, endpoint).replace(/[%$]\((project|tenant|user)_id\)s/g, (_, what) =>
      what === "user" ? who.userId : (who.projectId ?? ""),
    );
    const { uuid, region_id } = endpoint;
    return [{ id: uuid, interface: endpoint.interface, region_id, region: region_id, url }];
  };
  return allServices.map(({ uuid, type, name }) => ({
    id: uuid,
    type,
    name,
    endpoints: allEndpoints.filter((endpoint) => endpoint.service_id === uuid).flatMap(show),
  }));
}

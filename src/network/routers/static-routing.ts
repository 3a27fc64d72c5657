import { sql } from "drizzle-orm";
import { type Action, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import { storedLimit } from "../quotas/store.ts";
import { defaultLimits } from "../quotas/usage.ts";
import type { HostRoute } from "../subnets/store.ts";
import { routeList } from "./input-schema.ts";
import { routerCollection } from "./rules.ts";
import type { Router } from "./store.ts";
import { checkNexthops, subnetsHeld, wiringOf } from "./wiring.ts";

const keyOf = (route: HostRoute) => `${route.destination} ${route.nexthop}`;

const action = (edit: (routes: Map<string, HostRoute>, route: HostRoute) => void): Action<Router> => ({
  async plan(batch, router, body) {
    const routes = new Map(router.routes.map((route) => [keyOf(route), route]));
    for (const route of parseAttribute("routes", routeList, memberOf(body, "router").routes))
      edit(routes, route);
    await batch.update(routerCollection, router, { routes: [...routes.values()] });
  },
});

export const extraRoutes = extend(routerCollection, {
  async beforeUpdate(batch, { before, given: { routes } }) {
    if (!routes?.length) return;
    const { gateways, interfaces, subnets } = await wiringOf(batch.session, before.uuid);
    const ports = [...gateways, ...interfaces];
    checkNexthops(routes, subnetsHeld(ports, subnets), ports);
    if (routes.length <= before.routes.length) return;
    // This quota bounds each router, not the project's sum.
    const limit = sql`ifnull(${storedLimit(sql`${before.project_id}`, "router_route")}, ${defaultLimits(batch.session).router_route})`;
    batch.refuseIf(sql`${limit} between 0 and ${routes.length - 1}`, () =>
      fault(409, "OverQuota", "Quota exceeded for resources: ['router_route']."),
    );
  },
  actions: {
    add_extraroutes: action((routes, route) => routes.set(keyOf(route), route)),
    remove_extraroutes: action((routes, route) => routes.delete(keyOf(route))),
  },
});

/** Rackwire's own API: what it offers beyond the APIs that it speaks. */

import { bridgeRoutes } from "../bridges/routes.ts";
import { uplinkRoutes } from "../bridges/uplink-routes.ts";
import { changeLogRoutes } from "../changelog/routes.ts";
import { consoleStreamRoute } from "../cluster/guests/console-routes.ts";
import { hostUplinkRoutes } from "../cluster/hosts/uplink-routes.ts";
import { nodeRemovalRoute } from "../cluster/nodes/routes.ts";
import { rapiUserRoutes } from "../cluster/users/routes.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { type Api, json } from "../http/route.ts";
import { ovnRoutes } from "../network/ovn/routes.ts";
import { ovnUplinkRoutes } from "../network/ovn/uplink-routes.ts";
import { traceRoutes } from "../network/trace/routes.ts";
import { defineRules } from "../policy/access.ts";
import { policyRoutes } from "../policy/routes.ts";
import { keyRoutes } from "../secrets/routes.ts";
import { settingsRoutes } from "../settings/routes.ts";
import { sweep } from "../sweep.ts";
import { healthRoutes } from "./health-routes.ts";
import { ramdiskLogRoutes } from "./ramdisk-log-routes.ts";

const named = (names: string) => names.split(" ").map((name) => `rackwire:${name}`);

export const rackwireApi: Api = {
  roots: ["/rackwire"],
  routes: [
    ...healthRoutes,
    ...bridgeRoutes,
    ...uplinkRoutes,
    ...rapiUserRoutes,
    ...hostUplinkRoutes,
    nodeRemovalRoute,
    consoleStreamRoute,
    ...ovnRoutes,
    ...ovnUplinkRoutes,
    ...settingsRoutes,
    ...policyRoutes,
    ...keyRoutes,
    ...changeLogRoutes,
    ...traceRoutes,
    ...ramdiskLogRoutes,
    {
      method: "POST",
      path: "/rackwire/v1/sweep",
      policy: "rackwire:sweep",
      handle: async (call) => json(await sweep(call)),
    },
  ],
  rules: defineRules([
    {
      rule: "role:reader and system_scope:all",
      names: named("bridge:get settings:get policy:get keys:get rapi_users:get changes:get ovn:get ovn:plan"),
    },
    {
      rule: "role:admin and system_scope:all",
      names: named(
        "bridge:create bridge:rotate bridge:revoke cluster_instance:console cluster_node:remove settings:update keys:reseal rapi_users:update ovn:accept ramdisk_logs:get sweep",
      ),
    },
    {
      rule: "role:admin and system_scope:all",
      fixed: "an override could otherwise lock everyone out of changing the policy",
      names: named("policy:update"),
    },
    { rule: "role:admin or role:member or (role:reader and system_scope:all)", names: named("trace") },
  ]),
  errorBody: ownErrorBody,
};

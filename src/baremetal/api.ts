/** The Ironic API: its route table, version documents and error body. */

import { ApiError } from "../errors.ts";
import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import { allocationRoutes } from "./allocations/routes.ts";
import { biosRoutes } from "./bios/routes.ts";
import { chassisRoutes } from "./chassis/routes.ts";
import { conductorRoutes } from "./conductors/routes.ts";
import { consoleRoutes } from "./console/routes.ts";
import { bookmarkResolver } from "./conventions/bookmarks.ts";
import { withoutJsonSuffix } from "./conventions/json-suffix.ts";
import { MAX_VERSION, MIN_VERSION, negotiate } from "./conventions/versions.ts";
import { links } from "./conventions/view.ts";
import { deployTemplateRoutes } from "./deploy-templates/routes.ts";
import { otherOperations } from "./described-routes.ts";
import { driverRoutes } from "./drivers/routes.ts";
import { firmwareRoutes } from "./firmware/routes.ts";
import { historyRoutes } from "./history/routes.ts";
import { inspectionRuleRoutes } from "./inspection-rules/routes.ts";
import { indicatorRoutes } from "./management/indicator-routes.ts";
import { inventoryRoutes } from "./management/inventory-routes.ts";
import { operationRoutes } from "./management/operation-routes.ts";
import { managementRoutes } from "./management/routes.ts";
import { networkingRoutes, refuseNamelessDetach } from "./networking/routes.ts";
import { nodeOperations } from "./nodes/described-routes.ts";
import { nodeListRoutes } from "./nodes/list-routes.ts";
import { nodeRoutes } from "./nodes/routes.ts";
import { baremetalRules } from "./policy.ts";
import { portgroupRoutes } from "./portgroups/routes.ts";
import { portRoutes } from "./ports/routes.ts";
import { stateRoutes } from "./provision/routes.ts";
import { raidRoutes } from "./raid/routes.ts";
import { ramdiskRoutes } from "./ramdisk/routes.ts";
import { runbookRoutes } from "./runbooks/routes.ts";
import { traitRoutes } from "./traits/routes.ts";
import { vendorRoutes } from "./vendor/routes.ts";
import { volumeRoutes } from "./volumes/routes.ts";

/** Order matters where a word could also be a name: `/v1/nodes/detail` comes before `/v1/nodes/:node`. */
const resourceRoutes: Route[] = [
  ...nodeListRoutes,
  ...nodeRoutes,
  ...stateRoutes,
  ...managementRoutes,
  ...traitRoutes,
  ...historyRoutes,
  ...allocationRoutes,
  ...biosRoutes,
  ...raidRoutes,
  ...consoleRoutes,
  ...vendorRoutes,
  ...indicatorRoutes,
  ...inventoryRoutes,
  ...firmwareRoutes,
  ...operationRoutes,
  ...networkingRoutes,
  ...chassisRoutes,
  ...portgroupRoutes,
  ...portRoutes,
  ...volumeRoutes,
  ...deployTemplateRoutes,
  ...runbookRoutes,
  ...inspectionRuleRoutes,
  ...driverRoutes,
  ...conductorRoutes,
  ...ramdiskRoutes,
];

const resolveBookmark = bookmarkResolver(resourceRoutes);

const currentVersion = ({ base }: OpenCall) => ({
  id: "v1",
  links: [{ href: `${base}/v1/`, rel: "self" }],
  status: "CURRENT",
  min_version: `1.${MIN_VERSION}`,
  version: `1.${MAX_VERSION}`,
});

async function root(call: OpenCall): Promise<Response> {
  // A person has typed the bare address. Java's HTTP client asks for HTML too, but then for GIFs.
  const accepted = call.request.headers.get("Accept") ?? "";
  if (call.url.pathname === "/" && /^text\/html\b(?!, image\/gif)/.test(accepted))
    return new Response(null, { status: 302, headers: { Location: "/console", Vary: "Accept" } });
  const version = currentVersion(call);
  return json({
    name: "OpenStack Ironic API",
    description: "Rackwire's bare metal service.",
    default_version: version,
    versions: [version],
  });
}

async function v1(call: OpenCall): Promise<Response> {
  const version = currentVersion(call);
  const collections = resourceRoutes
    .filter((route) => call.version >= (route.since ?? 0))
    .map((route) => route.path.split("/")[2]);
  return json({
    id: "v1",
    links: version.links,
    media_types: { base: "application/json", type: "application/vnd.openstack.ironic.v1+json" },
    ...Object.fromEntries(collections.map((name) => [name, links(call.base, `${name}/`)])),
    version,
  });
}

export const baremetalApi: Api = {
  roots: ["/v1"],
  cataloguePrefix: "/baremetal",
  service: { type: "baremetal", name: "ironic" },
  routes: [
    { method: "GET", path: "/", open: "public", handle: root },
    { method: "GET", path: "/v1", open: "public", handle: v1 },
    ...resourceRoutes,
  ],
  openapi: {
    name: "baremetal",
    title: "Rackwire bare metal API (Ironic)",
    version: `1.${MAX_VERSION}`,
    description:
      "Machines, and what belongs to them. `x-since` is the first microversion that has an operation, a parameter or a property.",
    headers: {
      "X-OpenStack-Ironic-API-Version": {
        type: "string",
        description: `The microversion, from 1.${MIN_VERSION} to 1.${MAX_VERSION}, or \`latest\`.`,
        default: `1.${MIN_VERSION}`,
      },
    },
    tags: { lookup: "ramdisk", heartbeat: "ramdisk", continue_inspection: "ramdisk", shards: "nodes" },
    operations: () => ({ ...nodeOperations(), ...otherOperations(resourceRoutes) }),
  },
  rules: baremetalRules,
  callerInTarget: true,
  negotiate,
  preferredUrl: (request) => resolveBookmark(request.url) ?? withoutJsonSuffix(request),
  intercept: refuseNamelessDetach,
  // Upstream's router looks at the method first there, and tempest tests for it.
  unknownPath: ({ method, url }) =>
    method !== "GET" && /\/v1\/nodes\/[^/]+\/states\//.test(url)
      ? new ApiError(405, "A node has no such state to set.", { Allow: "" })
      : undefined,
  // The inner document is a string, which is what the clients parse.
  errorBody: ({ status, message }) => ({
    error_message: JSON.stringify({
      faultcode: status < 500 ? "Client" : "Server",
      faultstring: message,
      debuginfo: null,
    }),
  }),
};

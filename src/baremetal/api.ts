/** The Ironic API: its route table, version documents and error body. */
import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import { conductorRoutes } from "./conductors/routes.ts";
import { MAX_VERSION, MIN_VERSION, negotiate } from "./conventions/versions.ts";
import { links } from "./conventions/view.ts";
import { driverRoutes } from "./drivers/routes.ts";
import { managementRoutes } from "./management/routes.ts";
import { nodeListRoutes } from "./nodes/list-routes.ts";
import { nodeRoutes } from "./nodes/routes.ts";
import { baremetalRules } from "./policy.ts";
import { portRoutes } from "./ports/routes.ts";
import { stateRoutes } from "./provision/routes.ts";
import { ramdiskRoutes } from "./ramdisk/routes.ts";

/** Order matters where a word could also be a name: `/v1/nodes/detail` comes before `/v1/nodes/:node`. */
const resourceRoutes: Route[] = [
  ...nodeListRoutes,
  ...nodeRoutes,
  ...stateRoutes,
  ...managementRoutes,
  ...portRoutes,
  ...driverRoutes,
  ...conductorRoutes,
  ...ramdiskRoutes,
];

const currentVersion = ({ base }: OpenCall) => ({
  id: "v1",
  links: [{ href: `${base}/v1/`, rel: "self" }],
  status: "CURRENT",
  min_version: `1.${MIN_VERSION}`,
  version: `1.${MAX_VERSION}`,
});

async function root(call: OpenCall): Promise<Response> {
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
  rules: baremetalRules,
  callerInTarget: true,
  negotiate,
  // The inner document is a string, which is what the clients parse.
  errorBody: ({ status, message }) => ({
    error_message: JSON.stringify({
      faultcode: status < 500 ? "Client" : "Server",
      faultstring: message,
      debuginfo: null,
    }),
  }),
};

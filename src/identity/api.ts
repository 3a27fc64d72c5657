/** The Keystone API: its route table, version documents and error body. */

import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import { applicationCredentialRoutes } from "./application-credentials/routes.ts";
import { grantRoutes } from "./assignments/grant-routes.ts";
import { implicationRoutes } from "./assignments/implication-routes.ts";
import { assignmentListRoutes } from "./assignments/list-routes.ts";
import { bootstrap } from "./bootstrap.ts";
import { enterApis, type Listed } from "./catalogue/catalogue.ts";
import { catalogueRoutes } from "./catalogue/routes.ts";
import { identityOperations } from "./described-routes.ts";
import { directoryRoutes } from "./directory/routes.ts";
import { refuseIfOutside } from "./outside/caller.ts";
import { identityRules } from "./policy.ts";
import { tokenRoutes } from "./tokens/routes.ts";

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  409: "Conflict",
  413: "Request Entity Too Large",
  414: "Request-URI Too Long",
  415: "Unsupported Media Type",
  429: "Too Many Requests",
  503: "Service Unavailable",
};

const listing = {
  cataloguePrefix: "/identity",
  service: { type: "identity", name: "keystone", path: "/v3" },
};

const version = ({ base }: OpenCall) => ({
  id: "v3.14",
  status: "stable",
  updated: "2020-04-07T00:00:00Z",
  links: [{ rel: "self", href: `${base}/v3/` }],
  "media-types": [{ base: "application/json", type: "application/vnd.openstack.identity-v3+json" }],
});

const versionRoutes: Route[] = [
  {
    method: "GET",
    path: "/",
    open: "public",
    handle: async (call) =>
      json({ versions: { values: [version(call)] } }, 300, { Location: `${call.base}/v3/` }),
  },
  { method: "GET", path: "/v3", open: "public", handle: async (call) => json({ version: version(call) }) },
];

/** A Worker has no start at which to fill an empty database, so the first request that needs it does. */
function seeded(route: Route, apis: Listed[]): Route {
  const after =
    <Incoming extends OpenCall>(handle: (call: Incoming) => Promise<Response>) =>
    async (call: Incoming) => {
      refuseIfOutside(call.env);
      await bootstrap(call);
      await enterApis(call, apis);
      return handle(call);
    };
  // The two branches differ in the type of their call.
  return route.open ? { ...route, handle: after(route.handle) } : { ...route, handle: after(route.handle) };
}

/** `others` are the origin's other APIs. Those that declare a `service` appear in the catalogue. */
export const identityApi = (others: Listed[]): Api => ({
  ...listing,
  roots: ["/v3"],
  servesUnscoped: true,
  routes: [
    ...versionRoutes,
    ...[
      ...tokenRoutes,
      ...directoryRoutes,
      ...grantRoutes,
      ...assignmentListRoutes,
      ...implicationRoutes,
      ...applicationCredentialRoutes,
      ...catalogueRoutes,
    ].map((route) => seeded(route, [listing, ...others])),
  ],
  openapi: {
    name: "identity",
    title: "Rackwire identity API (Keystone)",
    version: "3.14",
    description: "Tokens, projects, users, roles and the service catalogue.",
    tags: { system: "roles", role_assignments: "roles", role_inferences: "roles" },
    operations: identityOperations,
  },
  rules: identityRules,
  errorBody: ({ status, message }) => ({
    error: { code: status, title: TITLES[status] ?? "Internal Server Error", message },
  }),
});

/** The Ganeti remote API. */

import { ApiError } from "../errors.ts";
import type { Api } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { configRoutes } from "./config/routes.ts";
import { errorBody, noSuchResource } from "./conventions/error-body.ts";
import { diskRoutes } from "./disks/routes.ts";
import { guestRoutes } from "./guests/routes.ts";
import { instanceRoutes } from "./instances/routes.ts";
import { jobRoutes } from "./jobs/routes.ts";
import { taggingRoutes } from "./tags/routes.ts";

export const clusterApi: Api = {
  roots: ["/2", "/version"],
  routes: [...configRoutes, ...diskRoutes, ...guestRoutes, ...instanceRoutes, ...jobRoutes, ...taggingRoutes],
  rules: defineRules([
    { rule: "role:reader and system_scope:all", names: ["cluster:list", "cluster:read"] },
    { rule: "role:admin and system_scope:all", names: ["cluster:write"] },
  ]),
  unknownPath: noSuchResource,
  wrongMethod: ({ request, url }) =>
    new ApiError(501, `Method ${request.method} is unsupported for path ${url.pathname}`),
  errorBody,
};

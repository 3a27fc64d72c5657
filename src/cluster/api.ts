/** The Ganeti remote API. */

import { ApiError } from "../errors.ts";
import type { Api } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { configRoutes } from "./config/routes.ts";
import { errorBody, noSuchResource } from "./conventions/error-body.ts";
import { clusterOperations } from "./described-routes.ts";
import { diskRoutes } from "./disks/routes.ts";
import { groupRoutes } from "./groups/routes.ts";
import { guestRoutes } from "./guests/routes.ts";
import { instanceRoutes } from "./instances/routes.ts";
import { jobRoutes } from "./jobs/routes.ts";
import { moveRoutes } from "./moves/routes.ts";
import { networkRoutes } from "./networks/routes.ts";
import { nodeRoutes } from "./nodes/routes.ts";
import { osRoutes } from "./os/routes.ts";
import { queryRoutes } from "./query/routes.ts";
import { taggingRoutes } from "./tags/routes.ts";
import { identify } from "./users/identifying.ts";

export const clusterApi: Api = {
  roots: ["/2", "/version"],
  routes: [
    ...configRoutes,
    ...diskRoutes,
    ...groupRoutes,
    ...guestRoutes,
    ...instanceRoutes,
    ...jobRoutes,
    ...moveRoutes,
    ...networkRoutes,
    ...nodeRoutes,
    ...osRoutes,
    ...queryRoutes,
    ...taggingRoutes,
  ],
  openapi: {
    name: "cluster",
    title: "Rackwire cluster API (Ganeti RAPI)",
    version: "2",
    description:
      "Guests and their hosts. A change is a job: its request is answered with the job's id. With the setting `cluster_open_reads`, operations under the rule `cluster:list` need no credentials.",
    tags: Object.fromEntries([
      ...["", "version", "features", "info", "modify", "redistribute-config", "tags", "os"].map((word) => [
        word,
        "cluster",
      ]),
      ["instances-multi-alloc", "instances"],
    ]),
    operations: clusterOperations,
  },
  rules: defineRules([
    { rule: "rapi:list or (role:reader and system_scope:all)", names: ["cluster:list"] },
    { rule: "rapi:read or rapi:write or (role:reader and system_scope:all)", names: ["cluster:read"] },
    { rule: "rapi:write or (role:admin and system_scope:all)", names: ["cluster:write"] },
  ]),
  identify,
  unknownPath: noSuchResource,
  wrongMethod: ({ request, url }) =>
    new ApiError(501, `Method ${request.method} is unsupported for path ${url.pathname}`),
  errorBody,
};

import { ApiError } from "../../errors.ts";
import type { Route } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import { asDictionary, queryText } from "../conventions/request.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { clusterInfo } from "./info.ts";
import { modifyCluster, redistributeConfig } from "./opcodes.ts";

const FEATURES = [
  "instance-create-reqv1",
  "instance-reinstall-reqv1",
  "node-evac-res1",
  "node-migrate-reqv1",
];

/** The cluster itself, and the changes to its groups, networks and nodes. */
export const configRoutes: Route[] = [
  route("GET", "/version", () => 2),
  route("GET", "/2", () => null),
  route("GET", "/2/features", () => FEATURES),
  route("GET", "/2/info", clusterInfo),
  opcodeRoute("PUT", "/2/redistribute-config", redistributeConfig, {
    summary: "Redistribute the configuration",
  }),
  opcodeRoute("PUT", "/2/modify", modifyCluster, {
    summary: "Modify the cluster",
    given(body, call) {
      if (Object.hasOwn(asDictionary(body), "compression_tools") || queryText(call, "compression_tools"))
        throw new ApiError(403, "The parameter compression_tools cannot be set via RAPI");
      return body;
    },
    amend: ({ body }) => ({ body: s.without(body, "compression_tools") }),
  }),
];

import { invalid } from "../../errors.ts";
import { json, type Route } from "../../http/route.ts";
import { answering } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { readCluster } from "../config/founding.ts";
import { flagInQuery, ofNode } from "../conventions/arguments.ts";
import { jobId } from "../conventions/description.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { byHostName } from "../conventions/record.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { submitJob } from "../jobs/cluster-object.ts";
import { fillOpcode } from "../jobs/opcode.ts";
import { modifyNode } from "./modify.ts";
import { removeNode } from "./remove.ts";
import { roleOf } from "./roles.ts";
import { nodes } from "./store.ts";

export const FLAGS_OF_ROLE = new Map<string, object>([
  ["regular", { master_candidate: false, offline: false, drained: false }],
  ["master-candidate", { master_candidate: true }],
  ["drained", { drained: true }],
  ["offline", { offline: true }],
]);

function flagsOfRole(role: unknown): object {
  if (typeof role !== "string") throw invalid("Body contents: a string is expected");
  const flags = FLAGS_OF_ROLE.get(role);
  if (!flags) throw invalid(`Can't set '${role}' role`);
  return flags;
}

export const nodeRoutes: Route[] = [
  route("GET", "/2/nodes/:name/role", async (call) => {
    const node = await call.db.get(byHostName(nodes, call.param("name")));
    if (!node) throw noSuchResource();
    return roleOf(await readCluster(call), node);
  }),
  opcodeRoute("PUT", "/2/nodes/:name/role", modifyNode, {
    summary: "Set a node's role",
    given: flagsOfRole,
    fixed: { ...ofNode, force: flagInQuery("force"), auto_promote: flagInQuery("auto-promote") },
    amend: () => ({ body: s.among(FLAGS_OF_ROLE.keys()) }),
  }),
  opcodeRoute("POST", "/2/nodes/:name/modify", modifyNode, { summary: "Modify a node", fixed: ofNode }),
];

/** Under Rackwire's own API, since upstream has this only as a command. */
export const nodeRemovalRoute: Route = {
  method: "DELETE",
  path: "/rackwire/v1/cluster/nodes/:name",
  policy: "rackwire:cluster_node:remove",
  describe: () => answering(202)("Remove a cluster node", s.object({ job: jobId })),
  handle: async (call) =>
    json({ job: await submitJob(call, [fillOpcode(removeNode, { node_name: call.param("name") })]) }, 202),
};

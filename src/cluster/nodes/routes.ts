import { invalid } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { readCluster } from "../config/founding.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { byHostName } from "../conventions/record.ts";
import { queryFlag } from "../conventions/request.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { submitJob } from "../jobs/cluster-object.ts";
import { fillOpcode } from "../jobs/opcode.ts";
import { modifyNode } from "./modify.ts";
import { removeNode } from "./remove.ts";
import { roleOf } from "./roles.ts";
import { nodes } from "./store.ts";

const FLAGS_OF_ROLE = new Map<unknown, object>([
  ["regular", { master_candidate: false, offline: false, drained: false }],
  ["master-candidate", { master_candidate: true }],
  ["drained", { drained: true }],
  ["offline", { offline: true }],
]);

const named = (call: Call) => ({ node_name: call.param("name") });

export const nodeRoutes: Route[] = [
  route("GET", "/2/nodes/:name/role", async (call) => {
    const node = await call.db.get(byHostName(nodes, call.param("name")));
    if (!node) throw noSuchResource();
    return roleOf(await readCluster(call), node);
  }),
  opcodeRoute("PUT", "/2/nodes/:name/role", modifyNode, {
    given: () => ({}),
    fixed(call, role) {
      if (typeof role !== "string") throw invalid("Body contents: a string is expected");
      const flags = FLAGS_OF_ROLE.get(role);
      if (!flags) throw invalid(`Can't set '${role}' role`);
      return {
        ...named(call),
        ...flags,
        force: queryFlag(call, "force"),
        auto_promote: queryFlag(call, "auto-promote"),
      };
    },
  }),
  opcodeRoute("POST", "/2/nodes/:name/modify", modifyNode, { fixed: named }),
];

/** Under Rackwire's own API, since upstream has this only as a command. */
export const nodeRemovalRoute: Route = {
  method: "DELETE",
  path: "/rackwire/v1/cluster/nodes/:name",
  policy: "rackwire:cluster_node:remove",
  handle: async (call) => json({ job: await submitJob(call, [fillOpcode(removeNode, named(call))]) }, 202),
};

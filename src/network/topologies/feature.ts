/** "Get me a network": the first read of a project's topology builds it. */
import { sql } from "drizzle-orm";
import { empty, json, type Method } from "../../http/route.ts";
import { isAmong } from "../../resources/page.ts";
import { authorise } from "../conventions/authorising.ts";
import { extend, type Feature, type NetworkRoute, type Session } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { parseAttribute } from "../conventions/input.ts";
import * as is from "../conventions/scalars.ts";
import { wantedFields } from "../conventions/view.ts";
import { networkCollection } from "../networks/rules.ts";
import { routerCollection } from "../routers/rules.ts";
import { build, requirements, takeDown, topologyOf } from "./building.ts";
import { topologies } from "./store.ts";

function projectOf(session: Session, policy: string): string {
  const own = session.caller.projectId;
  // This is how Python clients write a project that they were not given.
  const project = parseAttribute(
    "project_id",
    is.string(),
    session.param("id") === "None" ? own : session.param("id"),
  );
  if (project !== own && !session.isAdmin) throw fault(403, "NotAuthorized", "Not authorized.");
  authorise(session, policy, { project_id: project });
  return project;
}

async function show(session: Session, project: string): Promise<Response> {
  const answer = (id: string) =>
    json({ auto_allocated_topology: { id, project_id: project, tenant_id: project } });
  const fields = wantedFields(session);
  if (fields.includes("dry-run")) {
    await requirements(session);
    return json({ auto_allocated_topology: { id: "dry-run=pass", project_id: project } });
  }
  if (fields.length > 0) throw badRequest("auto_allocate", "Unrecognized field");
  const topology = await topologyOf(session, project);
  if (topology?.is_whole) return answer(topology.network_id);
  // The read's own rule lets a reader in, who may make nothing.
  for (const rule of ["create_network", "create_router"]) authorise(session, rule, { project_id: project });
  await takeDown(session, project);
  return answer(await build(session, project));
}

const route = (method: Method, policy: string, run: typeof show): NetworkRoute => ({
  method,
  path: "/auto-allocated-topology/:id",
  policy,
  targeted: true,
  lock: async (session) => `topology ${projectOf(session, policy)}`,
  handle: (session) => run(session, projectOf(session, policy)),
});

const { table } = topologies;
const idsOf = (rows: { uuid: string }[]) => rows.map((row) => row.uuid);

export const topologyFeature: Feature = {
  extensions: { "auto-allocated-topology": "Auto Allocated Topology Services" },
  routes: [
    route("GET", "get_auto_allocated_topology", show),
    route("DELETE", "delete_auto_allocated_topology", (session, project) =>
      takeDown(session, project).then(() => empty(204)),
    ),
  ],
  additions: [
    extend(networkCollection, {
      beforeDelete: (batch, rows) =>
        batch.write(sql`delete from ${table} where ${isAmong(table.network_id, idsOf(rows))}`),
    }),
    extend(routerCollection, {
      beforeDelete: (batch, rows) =>
        batch.write(sql`update ${table} set router_id = null where ${isAmong(table.router_id, idsOf(rows))}`),
    }),
  ],
};

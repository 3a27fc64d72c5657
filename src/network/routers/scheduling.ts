/** Which gateway chassis may carry a router, and in what order. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { empty, json } from "../../http/route.ts";
import { isJsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { agentCollection } from "../agents/rules.ts";
import { type Agent, agents, GATEWAY_AGENT } from "../agents/store.ts";
import { transact } from "../conventions/batch.ts";
import { type Batch, extend, type NetworkRoute, type Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { parseAttribute } from "../conventions/input.ts";
import { list } from "../conventions/listing.ts";
import { find, rowsOf } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { viewsOf } from "../conventions/view.ts";
import { reaches } from "../ovn/chassis.ts";
import { HIGHEST_PRIORITY, isInZones } from "../ovn/ranking.ts";
import { segments } from "../segments/store.ts";
import { routerCollection } from "./rules.ts";
import { type Router, routerChassis, routers } from "./store.ts";

const FIRST_PRIORITY = 5;

const invalidAgent = (id: string) =>
  fault(404, "InvalidL3Agent", `Agent ${id} is not a L3 Agent or has been disabled`);

function checkRange(priority: number): number {
  if (priority >= 0 && priority <= HIGHEST_PRIORITY) return priority;
  throw fault(
    400,
    "InvalidHAChassisPriority",
    `HA Chassis priority must be between 0 and ${HIGHEST_PRIORITY}`,
  );
}

const fieldOf = ({ body }: Session, name: string) => (isJsonObject(body) ? body[name] : undefined);

function askedPriority(session: Session): number | undefined {
  const name = "ha_chassis_priority";
  const priority = parseAttribute(name, v.nullish(is.integer()), fieldOf(session, name));
  return typeof priority === "number" ? checkRange(priority) : undefined;
}

async function agentOf(session: Session): Promise<Agent> {
  const agent = await session.db.get(agents.one(sql`uuid = ${session.param("agent")}`));
  if (!agent) throw invalidAgent(session.param("agent"));
  return agent;
}

/** By agent, the highest first. */
const prioritiesOf = (session: Session, router: string) =>
  session.db.get({
    statement: sql`select agent_id, priority from ${routerChassis} where router_id = ${router} order by priority desc`,
    decode: (rows) => new Map(rows.map((row) => [String(row.agent_id), Number(row.priority)])),
  });

async function checkCanCarry(session: Session, agent: Agent, router: Router): Promise<void> {
  const networks = router.external_gateways.map((gateway) => gateway.network_id);
  const outside = await session.db.get(segments.all(isAmong(segments.table.network_id, networks)));
  const isOn = (network: string) =>
    outside.some((each) => each.network_id === network && reaches(agent, each));
  const hints = router.availability_zone_hints;
  const isInZone = hints.length === 0 || isInZones(agent, hints);
  if (agent.agent_type !== GATEWAY_AGENT || agent.departed || !isInZone || !networks.every(isOn))
    throw invalidAgent(agent.uuid);
}

/** With no priority, the router leaves the chassis. */
function place(batch: Batch, event: string, router: Router, agent: Agent, priority?: number): void {
  batch.unchanged(routerCollection, [router]);
  batch.unchanged(agentCollection, [agent]);
  batch.touch(routerCollection, [router.uuid]);
  batch.write(
    sql`delete from ${routerChassis} where agent_id = ${agent.uuid} and router_id = ${router.uuid}`,
  );
  if (priority !== undefined) {
    batch.write(
      sql`insert into ${routerChassis} (router_id, agent_id, priority) values (${router.uuid}, ${agent.uuid}, ${priority})`,
    );
    batch.refuseIf(
      sql`exists (select 1 from ${routerChassis} where router_id = ${router.uuid} and priority = ${priority})`,
      () =>
        fault(409, "HAChassisPriorityAlreadyAssigned", `HA Chassis priority ${priority} is already assigned`),
    );
  }
  const payload = { agent: { id: agent.uuid, router_id: router.uuid } };
  batch.log({ type: `l3_agent.router.${event}`, resourceId: router.uuid, payload });
}

async function add(session: Session): Promise<Response> {
  const id = parseAttribute("router_id", is.string(), fieldOf(session, "router_id") ?? null);
  const asked = askedPriority(session);
  await transact(session, async (batch) => {
    const [router, agent] = [await find(session, routerCollection, id), await agentOf(session)];
    const priorities = await prioritiesOf(session, id);
    if (priorities.has(agent.uuid)) {
      throw fault(
        409,
        "RouterHostedByL3Agent",
        `The router ${id} has been already hosted by the L3 Agent ${agent.uuid}.`,
      );
    }
    await checkCanCarry(session, agent, router);
    const last = priorities.size === 0 ? FIRST_PRIORITY : Math.min(...priorities.values()) - 1;
    place(batch, "add", router, agent, asked ?? checkRange(last));
  });
  return json(null, 201);
}

function move(session: Session, event: "update" | "remove", priority?: number): Promise<void> {
  return transact(session, async (batch) => {
    const [agent, id] = [await agentOf(session), session.param("id")];
    const router = await session.db.get(routers.one(sql`uuid = ${id}`));
    if (!router || !(await prioritiesOf(session, id)).has(agent.uuid)) {
      throw fault(
        409,
        "RouterNotHostedByL3Agent",
        `The router ${id} is not hosted by the L3 Agent ${agent.uuid}.`,
      );
    }
    place(batch, event, router, agent, priority);
  });
}

async function hostsOf(session: Session): Promise<Response> {
  const priorities = await prioritiesOf(session, session.param("id"));
  const ids = [...priorities.keys()];
  const rows = await session.db.get(rowsOf(session, agentCollection, isAmong(agents.table.uuid, ids)));
  rows.sort((a, b) => ids.indexOf(a.uuid) - ids.indexOf(b.uuid));
  const views = await viewsOf(session, agentCollection, rows);
  return json({
    agents: views.map((view) => ({ ...view, ha_chassis_priority: priorities.get(String(view.id)) })),
  });
}

const HOSTED = "/agents/:agent/l3-routers";

export const schedulerRoutes: NetworkRoute[] = [
  { method: "GET", path: "/routers/:id/l3-agents", policy: "get_l3-agents", handle: hostsOf },
  {
    method: "GET",
    path: HOSTED,
    policy: "get_l3-routers",
    async handle(session) {
      const { uuid } = await agentOf(session);
      return list(
        session,
        routerCollection,
        sql`uuid in (select router_id from ${routerChassis} where agent_id = ${uuid})`,
      );
    },
  },
  { method: "POST", path: HOSTED, policy: "create_l3-router", handle: add },
  {
    method: "PUT",
    path: `${HOSTED}/:id`,
    policy: "update_l3-router",
    async handle(session) {
      const priority = askedPriority(session);
      if (priority !== undefined) await move(session, "update", priority);
      return json(null);
    },
  },
  {
    method: "DELETE",
    path: `${HOSTED}/:id`,
    policy: "delete_l3-router",
    handle: (session) => move(session, "remove").then(() => empty(204)),
  },
];

export const placementCleanUp = extend(routerCollection, {
  beforeDelete(batch, rows) {
    const ids = rows.map((row) => row.uuid);
    batch.write(sql`delete from ${routerChassis} where ${isAmong(routerChassis.router_id, ids)}`);
  },
});

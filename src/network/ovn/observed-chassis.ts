/** Makes the agents equal to the chassis that a bridge reports. */
import type { Chassis } from "../../bridges/protocol/ovn.ts";
import { sameJson } from "../../json.ts";
import { type Announced, agentsOf, OBSERVED } from "../agents/announced.ts";
import { agentCollection } from "../agents/rules.ts";
import { type Agent, agents, GATEWAY_AGENT } from "../agents/store.ts";
import { amend } from "../conventions/amending.ts";
import type { Batch } from "../conventions/definition.ts";
import { startReview } from "./review.ts";
import type { Attachment } from "./store.ts";

/** All about an agent that decides which groups it may be in. */
const eligibility = (agent: Announced | undefined) =>
  agent && !agent.departed && (agent.agent_type === GATEWAY_AGENT || agent.hosts_external_ports)
    ? [agent.agent_type, agent.hosts_external_ports, agent.host, agent.zones, agent.physical_networks]
    : null;

/** Gives what must change in the attachment. As upstream, the agent of a chassis that has gone stays, dead. */
export async function recordChassis(
  batch: Batch,
  attachment: Attachment,
  chassis: Chassis[],
): Promise<Partial<Attachment>> {
  const stored = new Map((await batch.session.db.get(agents.all())).map((agent) => [agent.uuid, agent]));
  const found = chassis.map(agentsOf);
  // Controllers come last, so that no other agent can take the id of one.
  const announced = new Map(
    [...found.flatMap((own) => own.slice(1)), ...found.flatMap((own) => own.slice(0, 1))].map((agent) => [
      agent.uuid,
      agent,
    ]),
  );
  const arrived = [...announced.values()].filter((agent) => !stored.has(agent.uuid));
  const changed = [...stored.values()].flatMap((before): Agent[] => {
    const after = { ...before, ...(announced.get(before.uuid) ?? { alive: false, departed: true }) };
    return OBSERVED.every((name) => sameJson(before[name], after[name])) ? [] : [after];
  });
  if (arrived.length === 0 && changed.length === 0) return {};
  await batch.create(agentCollection, arrived);
  amend(batch, agentCollection, changed, [...OBSERVED, "heartbeat_timestamp"]);
  const movesGroups = [...arrived, ...changed].some(
    (agent) => !sameJson(eligibility(stored.get(agent.uuid)), eligibility(agent)),
  );
  return startReview(attachment, movesGroups ? "routers" : "bindings");
}

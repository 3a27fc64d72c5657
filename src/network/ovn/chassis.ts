/** The chassis as a plan may rely on them. */
import { and, not, type SQL, sql } from "drizzle-orm";
import { groupBy } from "../../lists.ts";
import { isAmong } from "../../resources/page.ts";
import { type Agent, agents, CONTROLLER_AGENT, GATEWAY_AGENT } from "../agents/store.ts";
import type { Batch } from "../conventions/definition.ts";
import { type Segment, segments } from "../segments/store.ts";
import { attachments, currentAttachment } from "./store.ts";

const { table } = agents;

export const isGateway: SQL = sql`${table.agent_type} = ${GATEWAY_AGENT}`;

/**
 * The controllers of the chassis that are there, and the segments of these networks. The change is planned
 * again if any chassis changes first, so what it chooses is never missed by the review that then follows.
 */
export async function readChassis(
  batch: Batch,
  which: SQL | undefined,
  networkIds: string[],
): Promise<{ chassis: Agent[]; segmentsOf(network: string): Segment[] }> {
  const [chassis, found, attachment] = await batch.session.db.read(
    agents.all(and(which, isAmong(table.agent_type, [CONTROLLER_AGENT, GATEWAY_AGENT]), not(table.departed))),
    segments.all(isAmong(segments.table.network_id, [...new Set(networkIds)])),
    currentAttachment(),
  );
  batch.relyOn(sql`(select total(generation) from ${attachments.table}) = ${attachment?.generation ?? 0}`);
  const byNetwork = groupBy(found, (each) => each.network_id);
  return { chassis, segmentsOf: (network) => byNetwork.get(network) ?? [] };
}

/** Every chassis has tunnels. A flat or VLAN segment needs a bridge mapping. */
export const reaches = (chassis: Agent, { physical_network: name }: Segment): boolean =>
  name === null || chassis.physical_networks.includes(name);

import { sql } from "drizzle-orm";
import { defineCollection, type Session } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { timestamp } from "../conventions/view.ts";
import { heartbeats } from "../ovn/bridges.ts";
import { agents, availabilityZones } from "./store.ts";

export const agentCollection = defineCollection({
  resource: agents,
  member: "agent",
  plural: "agents",
  operations: ["list", "show", "update"],
  notFound: (id) => fault(404, "AgentNotFound", `Agent ${id} could not be found.`),
  revisions: false,
  derived: () => ({
    topic: sql`'n/a'`,
    availability_zone: sql`select ifnull(group_concat(value, ', '), '') from json_each(${agents.table.zones})`,
  }),
  beforeUpdate(_, { row }) {
    if (!row.admin_state_up) throw badRequest("agent", "OVN agent status cannot be updated");
  },
  async show(session, items) {
    const heard = await heartbeats(session);
    for (const { row, view } of items) {
      view.description ??= "";
      const { chassis_name } = row.configurations;
      const time = row.departed ? undefined : heard.get(String(chassis_name));
      if (time !== undefined) view.heartbeat_timestamp = timestamp(time);
      // Unlike every other time in this API, it has a space and no zone.
      view.heartbeat_timestamp &&= String(view.heartbeat_timestamp).slice(0, -1).replace("T", " ");
    }
  },
});

export async function checkZonesExist(session: Session, hints: string[]): Promise<void> {
  if (hints.length === 0) return;
  const zones = await session.db.get(availabilityZones());
  const unknown = [...new Set(hints)].filter((hint) => !zones.includes(hint));
  if (unknown.length === 0) return;
  throw fault(404, "AvailabilityZoneNotFound", `AvailabilityZone ${unknown.join(", ")} could not be found.`);
}

/** The chassis in the southbound database, alive or dead by the rule that Neutron uses. */
import type { Chassis } from "../../src/bridges/protocol/ovn.ts";
import { GATEWAY_BINDINGS } from "./gateways.ts";
import type { Operation } from "./ovsdb/connection.ts";
import type { Replica } from "./ovsdb/replica.ts";

export const SOUTHBOUND = "OVN_Southbound";

export const southboundColumns = () => ({
  Chassis: { columns: ["name", "hostname", "other_config"] },
  Chassis_Private: { columns: ["name", "nb_cfg", "nb_cfg_timestamp", "external_ids"] },
  Port_Binding: { columns: ["logical_port", "chassis"], where: GATEWAY_BINDINGS },
});

/** The key under which each of Neutron's agents gives its id, and that under which it answers heartbeats. */
const AGENTS = {
  "neutron:ovn-metadata-id": "neutron:ovn-metadata-sb-cfg",
  "neutron:ovn-neutron-agent-id": "neutron:ovn-neutron-agent-sb-cfg",
};
const ANSWER_KEYS = Object.values(AGENTS);

export interface Heartbeat {
  /** `NB_Global.nb_cfg`, which each chassis copies once it has caught up with it. */
  sent: number;
  now: number;
  graceMs: number;
}

export function readChassis(southbound: Replica, { sent, now, graceMs }: Heartbeat): Chassis[] {
  const privateRows = new Map(southbound.rowsOf("Chassis_Private").map((row) => [row.atom("name"), row]));
  const all = southbound.rowsOf("Chassis").map((row): Chassis => {
    const own = privateRows.get(row.atom("name"));
    const heardAt = Math.max(Number(own?.atom("nb_cfg_timestamp") ?? 0), 0) || null;
    const isCurrent = (answered: unknown) => sent - Number(answered ?? 0) <= 1;
    // A chassis that was added by hand has no row in which to answer.
    const alive = !own || isCurrent(own.atom("nb_cfg")) || now - (heardAt ?? 0) < graceMs;
    const ids = own?.texts("external_ids") ?? {};
    const agents = Object.entries(AGENTS).filter(([id]) => id in ids);
    return {
      name: String(row.atom("name") ?? ""),
      hostname: String(row.atom("hostname") ?? ""),
      alive,
      heardAt,
      config: row.texts("other_config"),
      // An agent's answer changes with every heartbeat, and heartbeats stay out of the record.
      externalIds: Object.fromEntries(Object.entries(ids).filter(([key]) => !ANSWER_KEYS.includes(key))),
      agentsAlive: Object.fromEntries(agents.map(([id, answer]) => [id, alive && isCurrent(ids[answer])])),
    };
  });
  return all.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function forgetting(name: string): Operation[] {
  return ["Chassis_Private", "Chassis"].map((table) => ({
    op: "delete",
    table,
    where: [["name", "==", name]],
  }));
}

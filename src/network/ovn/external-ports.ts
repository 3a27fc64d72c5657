/** Chooses the chassis that answer DHCP and metadata for external ports. */
import { sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { agents, GATEWAY_AGENT } from "../agents/store.ts";
import { type Batch, type Collection, extend } from "../conventions/definition.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { isExternal } from "../ports/ovn-support.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { isGateway, reaches, readChassis } from "./chassis.ts";
import { groupsOf, replaceGroups } from "./group-store.ts";
import { type Demand, type Group, Load, regroup, suitsHints } from "./ranking.ts";
import { externalChassis } from "./store.ts";

const OWNER = externalChassis.owner_id;

/** Settles the groups of these external ports, of their networks, and of `others` that have one already. */
export async function placeExternalPorts(batch: Batch, rows: Port[], others: string[] = []): Promise<void> {
  const networkIds = [...new Set([...rows.map((port) => port.network_id), ...others])];
  if (networkIds.length === 0) return;
  const [{ chassis, segmentsOf }, [groups, parents]] = await Promise.all([
    readChassis(batch, sql`(${isGateway} or ${agents.table.hosts_external_ports})`, networkIds),
    batch.session.db.read(
      groupsOf(OWNER, [...networkIds, ...rows.map((port) => port.uuid)]),
      networks.all(isAmong(networks.table.uuid, networkIds)),
    ),
  ]);
  batch.unchanged(networkCollection, parents);
  const changed = new Map<string, Group>();
  const load = new Load();
  const settle = (of: Collection, id: string, candidates: Demand["candidates"]) => {
    const group = regroup({ held: groups.get(id) ?? new Map(), candidates, fromTop: true }, load);
    if (!group) return;
    changed.set(id, group);
    batch.touch(of, [id]);
  };

  const areSetAside = chassis.some((each) => each.hosts_external_ports);
  for (const { uuid, availability_zone_hints: hints } of parents) {
    const suited = chassis.filter(
      (each) => suitsHints(each, hints) && segmentsOf(uuid).some((segment) => reaches(each, segment)),
    );
    settle(
      networkCollection,
      uuid,
      areSetAside ? [] : suited.filter((each) => each.agent_type === GATEWAY_AGENT),
    );
    for (const port of rows.filter((each) => each.network_id === uuid)) {
      // A chassis cannot answer a port whose frames leave by its own card.
      const elsewhere = suited.filter((each) => each.hosts_external_ports && each.host !== port.host_id);
      settle(portCollection, port.uuid, elsewhere);
    }
  }
  batch.write(...replaceGroups(OWNER, changed));
}

function forget(batch: Batch, rows: { uuid: string }[]): void {
  const ids = rows.map((row) => row.uuid);
  if (ids.length > 0) batch.write(sql`delete from ${externalChassis} where ${isAmong(OWNER, ids)}`);
}

export const externalPortRules = [
  extend(portCollection, {
    afterCreate: (batch, items) => placeExternalPorts(batch, items.map(({ row }) => row).filter(isExternal)),
    async afterUpdate(batch, { before, row }) {
      if (!isExternal(row)) return forget(batch, [before].filter(isExternal));
      if (!isExternal(before) || row.host_id !== before.host_id) await placeExternalPorts(batch, [row]);
    },
    beforeDelete: (batch, rows) => forget(batch, rows.filter(isExternal)),
  }),
  extend(networkCollection, { beforeDelete: forget }),
];

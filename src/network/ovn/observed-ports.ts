/** Gives ports the status, and gateways the host, that OVN reports. */
import { and, eq, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { amend } from "../conventions/amending.ts";
import type { Batch } from "../conventions/definition.ts";
import { followsUp } from "../ports/ovn-support.ts";
import { Owner } from "../ports/owners.ts";
import { plug } from "../ports/plugging.ts";
import { portCollection } from "../ports/rules.ts";
import { BINDING_COLUMNS, type Port, ports } from "../ports/store.ts";
import { trunkCollection } from "../trunks/rules.ts";
import { trunks } from "../trunks/store.ts";

/** A port that has gone meanwhile is passed over. */
const reported = ({ session }: Batch, ids: Iterable<string>): Promise<Port[]> =>
  session.db.get({
    statement: sql`select ${BINDING_COLUMNS}, name, device_id from ${ports.table} where ${isAmong(ports.table.uuid, [...ids])}`,
    decode: (rows) => rows.map((row) => ports.decode(row)),
  });

const statusOf = (isActive: boolean): Port["status"] => (isActive ? "ACTIVE" : "DOWN");

export async function recordPorts(batch: Batch, reports: { id: string; up: boolean }[]): Promise<void> {
  const isUp = new Map(reports.map(({ id, up }) => [id, up]));
  const changed = (await reported(batch, isUp.keys())).filter(followsUp).flatMap((port) => {
    const status = statusOf(port.admin_state_up && isUp.get(port.uuid) === true);
    if (status === port.status) return [];
    const { name, device_id, device_owner } = port;
    batch.tell(port, { name, status, device_id, device_owner }, { status: port.status });
    return { ...port, status };
  });
  amend(batch, portCollection, changed, ["status"]);

  const active = changed.filter((port) => port.status === "ACTIVE").map((port) => port.uuid);
  if (active.length === 0) return;
  const waiting = await batch.session.db.get(
    trunks.all(and(isAmong(trunks.table.port_id, active), eq(trunks.table.status, "DOWN"))),
  );
  for (const trunk of waiting) trunk.status = "ACTIVE";
  amend(batch, trunkCollection, waiting, ["status"]);
}

/** A gateway that no chassis carries keeps its last host, as upstream. */
export async function recordGateways(
  batch: Batch,
  reports: { id: string; host: string | null }[],
): Promise<void> {
  const hosts = new Map(reports.map(({ id, host }) => [id, host]));
  const changed = (await reported(batch, hosts.keys())).flatMap((port) => {
    const host = hosts.get(port.uuid);
    const after = { ...port, host_id: host || port.host_id, status: statusOf(Boolean(host)) };
    const isSame = after.host_id === port.host_id && after.status === port.status;
    return isSame || port.device_owner !== Owner.routerGateway ? [] : after;
  });
  await plug(
    batch,
    changed.filter((port) => port.status === "ACTIVE"),
  );
  amend(batch, portCollection, changed, ["host_id", "status", "vif_type", "vif_details"]);
}

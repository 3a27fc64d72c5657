/** Each network has a port from which OVN serves metadata, with an address on each subnet that has DHCP. */
import { and, eq, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import type { Batch } from "../conventions/definition.ts";
import { type Network, networks } from "../networks/store.ts";
import { Owner } from "./owners.ts";
import { createPorts } from "./rules.ts";
import { type Port, ports } from "./store.ts";

const deviceOf = (networkId: string) => `ovnmeta-${networkId}`;

export const createMetadataPorts = (batch: Batch, rows: Network[]): Promise<Port[]> =>
  createPorts(
    batch,
    rows.map(({ uuid, project_id }) => ({
      network_id: uuid,
      project_id,
      device_owner: Owner.metadata,
      device_id: deviceOf(uuid),
      fixed_ips: [],
    })),
  );

/** By network. One that its owner has deleted is made again. */
export async function metadataPorts(batch: Batch, networkIds: string[]): Promise<Map<string, Port>> {
  if (networkIds.length === 0) return new Map();
  const { table } = ports;
  const isMetadata = and(
    isAmong(table.device_id, networkIds.map(deviceOf)),
    eq(table.device_owner, Owner.metadata),
    sql`${table.device_id} = ${deviceOf("")} || ${table.network_id}`,
  );
  const [found, parents] = await batch.session.db.read(
    ports.all(isMetadata),
    networks.all(isAmong(networks.table.uuid, networkIds)),
  );
  const served = new Set(found.map((port) => port.network_id));
  if (served.size < parents.length)
    batch.relyOn(sql`(select count(*) from ${table} where ${isMetadata}) = ${found.length}`);
  const made = await createMetadataPorts(
    batch,
    parents.filter(({ uuid }) => !served.has(uuid)),
  );
  return new Map([...found, ...made].map((port) => [port.network_id, port]));
}

import { type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { type JsonObject, sameJson } from "../../json.ts";
import { json } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend, type Feature } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import { floatingIpCollection } from "../floating-ips/rules.ts";
import { type FloatingIp, floatingIps } from "../floating-ips/store.ts";
import { portCollection } from "../ports/rules.ts";
import { portForwardingCollection } from "./rules.ts";
import { portForwardings } from "./store.ts";

const { table } = portForwardings;

function keepIfForwarding(rows: FloatingIp[]): void {
  // A floating IP has a router but no port only while it has forwardings, and its revision is guarded.
  const used = rows.find((row) => row.router_id !== null && row.port_id === null);
  if (!used) return;
  throw fault(
    409,
    "FipInUseByPortForwarding",
    `Floating IP ${used.uuid} in use by Port Forwarding resources.`,
  );
}

const onFloatingIps = extend(floatingIpCollection, {
  fields: { port_forwardings: json<JsonObject[]>([]) },
  derived: () => ({
    // The patch drops the ports of a range, which are null.
    port_forwardings: sql`select json_group_array(json_patch('{}', json_object('id', uuid, 'protocol', protocol,
        'internal_ip_address', internal_ip_address, 'internal_port_id', internal_port_id,
        'internal_port', internal_port, 'external_port', external_port)))
      from ${table} where floatingip_id = ${floatingIps.table.uuid}`,
  }),
  beforeUpdate(_, { before, given }) {
    if (given.port_id) keepIfForwarding([before]);
  },
  beforeDelete: (_, rows) => keepIfForwarding(rows),
});

async function removeWhere(batch: Batch, which: SQL): Promise<void> {
  const { session } = batch;
  await batch.remove(
    portForwardingCollection,
    await session.db.get(rowsOf(session, portForwardingCollection, which)),
  );
  batch.write(guard(sql`not exists (select 1 from ${table} where ${which})`));
}

/** A forwarding goes with the address that it leads to. */
const onPorts = extend(portCollection, {
  async afterUpdate(batch, { before, row }) {
    if (sameJson(before.fixed_ips, row.fixed_ips)) return;
    const kept = isAmong(
      table.internal_ip_address,
      row.fixed_ips.map((ip) => ip.ip_address),
    );
    await removeWhere(batch, sql`internal_port_id = ${row.uuid} and not ${kept}`);
  },
  beforeDelete: (batch, rows) =>
    removeWhere(
      batch,
      isAmong(
        table.internal_port_id,
        rows.map((row) => row.uuid),
      ),
    ),
});

export const portForwardingFeature: Feature = {
  collections: [portForwardingCollection],
  additions: [onFloatingIps, onPorts],
  extensions: {
    "expose-port-forwarding-in-fip": "Expose Port Forwarding in Floating IP",
    "floating-ip-port-forwarding": "Floating IP Port Forwarding",
    "floating-ip-port-forwarding-description": "Floating IP Port Forwarding new attribute description",
    "floating-ip-port-forwarding-detail": "Floating IP Port Forwarding Detail",
    "floating-ip-port-forwarding-port-ranges": "Floating IP Port Forwarding Port Ranges",
  },
};

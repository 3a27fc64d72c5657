/** The rules that floating IPs put on ports and networks. */
import { and, isNull, sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { networkCollection } from "../networks/rules.ts";
import { Owner } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { isReleased, keepDevice, servicePortInUse } from "../routers/service-ports.ts";
import { floatingIpCollection } from "./rules.ts";
import { floatingIps } from "./store.ts";

const { table } = floatingIps;

/** One that is associated meanwhile still refers to the port, which makes the change be planned again. */
async function disassociate(batch: Batch, ports: Port[]): Promise<void> {
  const { db, seesAll, caller } = batch.session;
  const rows = await db.get(
    floatingIps.all(
      isAmong(
        table.port_id,
        ports.map((port) => port.uuid),
      ),
    ),
  );
  if (rows.length === 0) return;
  const foreign = rows.find((row) => !seesAll && row.project_id !== caller.projectId);
  if (foreign) {
    const message = `Unable to complete the operation on port ${foreign.port_id} because the port still has an associated floating IP.`;
    throw fault(409, "FipAssociated", message);
  }
  const ids = rows.map((row) => row.uuid);
  batch.unchanged(floatingIpCollection, rows);
  batch.touch(floatingIpCollection, ids);
  batch.write(
    sql`update ${table} set port_id = null, fixed_ip_address = null, router_id = null where ${isAmong(sql`uuid`, ids)}`,
  );
}

export const floatingPortRules = extend(portCollection, {
  async afterUpdate(batch, { before, row }) {
    if (before.device_owner === Owner.floatingIp) {
      const floating = await batch.session.db.get(floatingIps.one(sql`floating_port_id = ${row.uuid}`));
      if (floating) keepDevice(before, row);
      if (floating && !row.fixed_ips.some((ip) => ip.ip_address === floating.floating_ip_address)) {
        throw badRequest("port", `Port ${row.uuid} must keep the address of floating IP ${floating.uuid}`);
      }
    }
    if (sameJson(before.fixed_ips, row.fixed_ips)) return;
    const kept = isAmong(
      table.fixed_ip_address,
      row.fixed_ips.map((ip) => ip.ip_address),
    );
    batch.refuseIf(sql`exists (select 1 from ${table} where port_id = ${row.uuid} and not ${kept})`, () =>
      badRequest(
        "port",
        `Cannot update the fixed_ips of the port ${row.uuid}, because its original fixed_ip has been associated to a floating ip`,
      ),
    );
  },
  async beforeDelete(batch, rows) {
    for (const port of rows.filter((row) => row.device_owner === Owner.floatingIp && !isReleased(row))) {
      batch.refuseIf(sql`exists (select 1 from ${table} where floating_port_id = ${port.uuid})`, () =>
        servicePortInUse(port),
      );
    }
    await disassociate(batch, rows);
  },
});

export const floatingNetworkRules = extend(networkCollection, {
  async beforeDelete(batch, rows) {
    const idle = and(
      isAmong(
        table.floating_network_id,
        rows.map((row) => row.uuid),
      ),
      isNull(table.router_id),
    );
    await batch.remove(floatingIpCollection, await batch.session.db.get(floatingIps.all(idle)));
  },
});

/** The ports that a forwarding claims, outside on its floating IP and inside on a fixed address. */
import { or, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import type { Batch, Creation } from "../conventions/definition.ts";
import { badRequest } from "../conventions/errors.ts";
import { collide, type PortForwarding, portForwardings, type RangeName } from "./store.ts";

const { table } = portForwardings;

export const refusal = (reason: string) => badRequest("port_forwarding", reason);

function boundsOf(range: string | null): { first: number; last: number } {
  const [first = 0, last = 0] = (range ?? "").split(":").map(Number);
  return { first, last };
}

/** Makes each side's port and range agree, whichever of the two was given. */
export function settleRanges({ given, row }: Creation<PortForwarding>, before?: PortForwarding): void {
  const [inside = 0, outside] = (["internal_port", "external_port"] as const).map((side) => {
    const name = `${side}_range` as const;
    const single = given[side] ? `${given[side]}:${given[side]}` : undefined;
    if (single && given[name] && given[name] !== single) throw refusal(`${side} and ${name} disagree`);
    row[name] = given[name] ?? single ?? before?.[name] ?? null;
    if (row[name] === null) throw refusal(`Either ${side} or ${name} must be specified`);
    const { first, last } = boundsOf(row[name]);
    row[side] = first === last ? first : null;
    return last - first;
  });
  if (inside === 0 || inside === outside) return;
  throw refusal(
    "Invalid ranges of internal and/or external ports. The relation between internal and external ports must be N-N or 1-N",
  );
}

const SPACES: [RangeName, (row: PortForwarding) => string][] = [
  ["internal_port_range", (row) => `${row.protocol} ${row.internal_port_id} ${row.internal_ip_address}`],
  ["external_port_range", (row) => `${row.protocol} ${row.floatingip_id}`],
];

/** Those with which the rows could collide. */
export function forwardingsNear(rows: PortForwarding[]): Query<PortForwarding[]> {
  const near = or(
    isAmong(
      table.floatingip_id,
      rows.map((row) => row.floatingip_id),
    ),
    isAmong(
      table.internal_port_id,
      rows.map((row) => row.internal_port_id),
    ),
  );
  return portForwardings.all(near);
}

export const checkNoCollision = async (batch: Batch, rows: PortForwarding[]): Promise<void> =>
  checkClear(rows, await batch.session.db.get(forwardingsNear(rows)));

export function checkClear(rows: PortForwarding[], near: PortForwarding[]): void {
  const own = new Set(rows.map((row) => row.uuid));
  const others = near.filter((row) => !own.has(row.uuid));
  for (const [name, spaceOf] of SPACES) {
    const claimOf = (row: PortForwarding) => ({
      space: spaceOf(row),
      range: row[name],
      ...boundsOf(row[name]),
    });
    const claims = others.map(claimOf);
    for (const claim of rows.map(claimOf)) {
      const rival = claims.find(
        (each) => each.first <= claim.last && claim.first <= each.last && each.space === claim.space,
      );
      if (rival) {
        throw refusal(
          `There is a port collision with the ${name}. The following ranges collide: ${rival.range} and ${claim.range}`,
        );
      }
      claims.push(claim);
    }
  }
}

/** Follows the rows' own writes. If a rival came first, the change is planned again, and then refused. */
export function guardRanges(batch: Batch, rows: PortForwarding[]): void {
  const written = isAmong(
    sql`own.uuid`,
    rows.map((row) => row.uuid),
  );
  for (const [name] of SPACES) {
    batch.write(
      guard(
        sql`not exists (select 1 from ${table} as own, ${table} as other where ${written} and ${collide(name)})`,
      ),
    );
  }
}

/** A MAC that a user names must be unique on its network. One that is generated is unique everywhere. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { interrupted } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import { randomMac } from "../addresses/mac.ts";
import type { Batch } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { type Port, ports } from "./store.ts";

const BASE_MAC = "fa:16:3e:00:00:00";
const SPARE_CANDIDATES = 16;

const nameOf = (mac: unknown, network: unknown) => `${mac} ${network}`;

/** Checks the ports' new MACs, and gives one to each that has none. */
export async function settleMacs(batch: Batch, rows: Port[]): Promise<void> {
  const [lone] = rows;
  if (rows.length === 1 && lone?.mac_address === "") {
    // One is so seldom taken that planning again costs less than looking first.
    lone.mac_address = randomMac(BASE_MAC);
    return batch.write(
      guard(sql`not exists (select 1 from ${ports.table} where mac_address = ${lone.mac_address})`),
    );
  }
  const named = rows.filter((row) => row.mac_address !== "");
  const blank = rows.filter((row) => row.mac_address === "");
  const wanted = blank.length === 0 ? 0 : Math.ceil(blank.length * 1.25) + SPARE_CANDIDATES;
  const candidates = new Set(Array.from({ length: wanted }, () => randomMac(BASE_MAC)));
  const [found = []] = await batch.session.db.batch([
    sql`select mac_address, network_id from ${ports.table}
      where ${isAmong(sql`mac_address`, [...candidates, ...named.map((row) => row.mac_address)])}`,
  ]);
  const taken = new Set(found.map((row) => nameOf(row.mac_address, row.network_id)));
  for (const { mac_address: mac, network_id: network } of named) {
    if (taken.has(nameOf(mac, network))) {
      const message = `Unable to complete operation for network ${network}. The mac address ${mac} is in use.`;
      throw fault(409, "MacAddressInUse", message);
    }
    taken.add(nameOf(mac, network));
  }
  for (const { mac_address } of [...found, ...named]) candidates.delete(String(mac_address));
  const unused = [...candidates];
  for (const row of blank) {
    const mac = unused.pop();
    if (!mac) throw interrupted("No unused MAC address was found. Try again.");
    row.mac_address = mac;
  }
  // The unique index would refuse a rival's MAC too, but only a guard has the change planned again.
  const chosen = JSON.stringify(rows.map((row) => [row.mac_address, row.network_id]));
  batch.write(
    guard(sql`not exists (select 1 from ${ports.table}
      where (mac_address, network_id) in (select value ->> 0, value ->> 1 from json_each(${chosen})))`),
  );
}

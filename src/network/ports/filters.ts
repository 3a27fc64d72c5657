import { and, type SQL, sql } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { invalidInput } from "../conventions/errors.ts";
import { quoted, toIp, toMac } from "../conventions/scalars.ts";
import { ipAllocations } from "../ipam/store.ts";
import { ports } from "./store.ts";

/** Each value reads `key=value`. Those of one key are alternatives, and each key must find some address. */
function byFixedIps(values: string[]): SQL | undefined {
  const pairs = values.map((text) => {
    const [, key, value = ""] = /^\s*([^=]*[^=\s])\s*=(.*)$/s.exec(text) ?? [];
    if (key === undefined) throw invalidInput(`${quoted(text)} is not of the form <key>=[value]`);
    return { key, value: value.trim() };
  });
  const holding = (key: string, test: (wanted: string[]) => SQL | undefined) => {
    const wanted = pairs.filter((pair) => pair.key === key).map((pair) => pair.value);
    if (wanted.length === 0) return undefined;
    return sql`${ports.table.uuid} in (select port_id from ${ipAllocations} where ${test(wanted)})`;
  };
  return and(
    holding("subnet_id", (ids) => isAmong(ipAllocations.subnet_id, ids)),
    holding("ip_address", (ips) =>
      isAmong(
        ipAllocations.ip_address,
        ips.map((ip) => toIp(ip) ?? ip),
      ),
    ),
    holding(
      "ip_address_substr",
      (parts) =>
        sql`exists (select 1 from json_each(${JSON.stringify(parts)}) where instr(ip_address, lower(value)) > 0)`,
    ),
  );
}

export const portFilters = {
  fixed_ips: byFixedIps,
  mac_address: (values: string[]) =>
    isAmong(
      ports.table.mac_address,
      values.map((mac) => toMac(mac) ?? mac),
    ),
};

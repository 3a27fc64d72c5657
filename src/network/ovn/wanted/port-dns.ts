/** A port's names, as its share in its network's one DNS row. */
import type { Share, WantedRow } from "../../../bridges/protocol/ovn.ts";
import type { Settings } from "../../../settings/definition.ts";
import { ipOf } from "../../addresses/ip.ts";
import { neutronName, switchOf } from "./names.ts";
import type { PortFacts } from "./port-facts.ts";

const relative = (name: string) => name.replace(/\.$/, "");

function reverseName(address: string): string {
  const { version, value } = ipOf(address);
  const parts = version === 4 ? address.split(".") : [...value.toString(16).padStart(32, "0")];
  return `${parts.reverse().join(".")}.${version === 4 ? "in-addr" : "ip6"}.arpa`;
}

export function dnsOf(port: PortFacts, settings: Settings): { rows: WantedRow[]; shares: Share[] } {
  const { dns_name: host, network_id, network } = port;
  const addresses = port.fixed_ips.map((ip) => ip.ip_address);
  if (!host || !port.device_id || addresses.length === 0) return { rows: [], shares: [] };
  const isFull = host.endsWith(".");
  const full = relative(isFull ? host : `${host}.${settings.dns_domain}`);
  const names = [
    host,
    full,
    ...(network.dns_domain && !isFull ? [relative(`${host}.${network.dns_domain}`)] : []),
  ];
  const entries = Object.fromEntries([
    ...names.map((name) => [name, addresses.join(" ")]),
    ...addresses.map((address) => [reverseName(address), full]),
  ]);
  const row = { table: "DNS", key: neutronName(network_id) };
  return {
    rows: [{ table: "DNS", columns: { external_ids: { ls_name: row.key } } }],
    shares: [
      { ...row, column: "records", entries },
      { ...switchOf(network_id), column: "dns_records", references: [row] },
    ],
  };
}

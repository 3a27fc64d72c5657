/** Which chassis carries each router's gateway port, from the southbound database's port bindings. */
import type { Replica } from "./ovsdb/replica.ts";

/** Only these bindings are copied: there is one of another type for every port. */
export const GATEWAY_BINDINGS = [
  ["type", "==", "chassisredirect"],
  ["type", "==", "l3gateway"],
];

/** The hostname, by the port's id. */
export function readGateways(southbound: Replica): Map<string, string | null> {
  const hosts = new Map<string, string | null>();
  for (const binding of southbound.rowsOf("Port_Binding")) {
    const [, id] = /^(?:cr-)?lrp-(.+)$/.exec(String(binding.atom("logical_port"))) ?? [];
    const host = southbound.row(binding.atom("chassis"))?.atom("hostname");
    if (id) hosts.set(id, host === undefined ? null : String(host));
  }
  return hosts;
}

/** The further addresses from which port security lets a port send. */
import { and, eq, sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import { cidrOf, cidrsOverlap } from "../addresses/cidr.ts";
import { formatIp } from "../addresses/ip.ts";
import type { Batch } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import type { AddressPair } from "./input-schema.ts";
import { Owner } from "./owners.ts";
import { type Port, ports } from "./store.ts";

const MAX_PAIRS = 10;
const MULTICAST = ["224.0.0.0/4", "ff00::/8"].map(cidrOf);

function completed({ ip_address, mac_address }: AddressPair, port: Port): Required<AddressPair> {
  if (ip_address === undefined)
    throw fault(400, "AllowedAddressPairsMissingIP", "AllowedAddressPair must contain ip_address");
  const cidr = cidrOf(ip_address);
  if (ip_address !== "0.0.0.0/0" && MULTICAST.some((range) => cidrsOverlap(range, cidr))) {
    throw invalid(`${ip_address} is in the multicast range, which is not supported.`);
  }
  if (mac_address && Number.parseInt(mac_address.slice(0, 2), 16) % 2 === 1) {
    throw invalid(`MAC address ${mac_address} is a multicast address, which is not supported.`);
  }
  return { mac_address: mac_address ?? port.mac_address, ip_address };
}

function completePairs(port: Port): void {
  if (port.allowed_address_pairs.length > MAX_PAIRS) {
    throw fault(
      400,
      "AllowedAddressPairExhausted",
      `The number of allowed address pair exceeds the maximum ${MAX_PAIRS}.`,
    );
  }
  const seen = new Set<string>();
  port.allowed_address_pairs = port.allowed_address_pairs.map((given) => {
    const pair = completed(given, port);
    const name = `mac_address ${pair.mac_address} ip_address ${pair.ip_address}`;
    if (seen.has(name))
      throw fault(400, "DuplicateAddressPairInRequest", `Request contains duplicate address pair: ${name}.`);
    seen.add(name);
    return pair;
  });
}

/** For ports whose pairs were just given. None may stand in for the network's metadata service. */
export async function settlePairs(batch: Batch, all: Port[]): Promise<void> {
  const rows = all.filter((row) => row.allowed_address_pairs.length > 0);
  if (rows.length === 0) return;
  rows.forEach(completePairs);
  const onNetworks = isAmong(sql`network_id`, [...new Set(rows.map((row) => row.network_id))]);
  const services = await batch.session.db.get(
    ports.all(and(onNetworks, eq(ports.table.device_owner, Owner.metadata))),
  );
  const reserved = new Set(
    services.flatMap((port) => port.fixed_ips.map((ip) => `${port.network_id} ${ip.ip_address}`)),
  );
  for (const row of rows) {
    const clashes = row.allowed_address_pairs
      .map((pair) => cidrOf(String(pair.ip_address)))
      .filter(({ first, last }) => first === last)
      .map(({ version, first }) => formatIp({ version, value: first }))
      .filter((address) => reserved.has(`${row.network_id} ${address}`));
    if (clashes.length === 0) continue;
    throw invalidInput(
      `IP addresses '${clashes.join(";")}' already used by the '${Owner.metadata}' port(s) in the same network`,
    );
  }
}

export function checkPairsAreEnforced(port: Port): void {
  if (port.port_security_enabled || port.allowed_address_pairs.length === 0) return;
  const message = "Port Security must be enabled in order to have allowed address pairs on a port.";
  throw fault(409, "AddressPairAndPortSecurityRequired", message);
}

/** What follows for a node's ports from the machine's NICs. */
import { invalid } from "../../errors.ts";
import type { Settings } from "../../settings/definition.ts";
import { toMac } from "../conventions/scalars.ts";
import { isInNetwork, isLoopback } from "./addresses.ts";
import type { Facts, Nic } from "./facts.ts";
import type { Findings } from "./findings.ts";
import { parseLldp } from "./lldp.ts";

const addressOf = (nic: Nic) => nic.ipv4_address || nic.ipv6_address;
const byName = (nics: Nic[]) => Object.fromEntries(nics.map((nic) => [nic.name, nic]));
const macsOf = (nics: Nic[]) => nics.map((nic) => nic.mac_address);

/** A BMC tells no IP addresses, so there every NIC counts as active. */
function wantedNics(nics: Nic[], policy: Settings["inspection_add_ports"], isInBand: boolean): Nic[] {
  const real = nics.filter((nic) => nic.name !== "lo" && !isLoopback(addressOf(nic) ?? ""));
  if (policy === "active" && isInBand) return real.filter(addressOf);
  return policy === "pxe" && real.some((nic) => nic.pxe_enabled)
    ? real.filter((nic) => nic.pxe_enabled)
    : real;
}

export function reconcilePorts({ draft, ports, pluginData }: Findings, { nics }: Facts, isInBand: boolean) {
  const { inspection_add_ports: adding, inspection_keep_ports: keeping } = draft.settings;
  const wanted = wantedNics(nics, adding, isInBand);
  if (wanted.length === 0 && isInBand)
    throw invalid(`The machine has no network interface that inspection_add_ports "${adding}" accepts.`);
  Object.assign(pluginData, {
    all_interfaces: byName(nics),
    valid_interfaces: byName(wanted),
    macs: macsOf(wanted),
  });

  // Without a NIC that is known to boot, turning the others off would leave the node nothing to boot from.
  const booted = nics.find((nic) => nic.pxe_enabled)?.mac_address;
  if (adding !== "disabled") for (const mac of macsOf(wanted)) ports.add(mac, (booted ?? mac) === mac);
  if (keeping !== "all" && wanted.length > 0) ports.keepOnly(macsOf(keeping === "present" ? nics : wanted));
  for (const port of ports.all) {
    if (booted && draft.settings.inspection_update_pxe_enabled && ports.mayBoot(port))
      ports.edit(port, { pxe_enabled: port.address === booted });
    const clientId = nics.find((nic) => nic.mac_address === port.address)?.client_id;
    if (clientId) ports.edit(port, { extra: { ...port.extra, "client-id": clientId } });
  }
}

function neighbours({ nics, plugin_data: { lldp_raw } }: Facts) {
  const collected = new Map(Object.entries(lldp_raw ?? {}));
  return nics
    .map((nic) => ({ nic, neighbour: parseLldp(collected.get(nic.name) ?? nic.lldp ?? []) }))
    .filter(({ neighbour }) => Object.keys(neighbour).length > 0);
}

export function keepLldp({ pluginData }: Findings, facts: Facts): void {
  const heard = neighbours(facts).map(({ nic, neighbour }) => [nic.name, neighbour]);
  if (heard.length > 0) pluginData.parsed_lldp = Object.fromEntries(heard);
}

/** What an operator has set stays. */
export function linkPorts({ ports }: Findings, facts: Facts): void {
  for (const { nic, neighbour } of neighbours(facts)) {
    const { switch_port_id: port_id, switch_system_name: switch_info } = neighbour;
    const [port, switch_id] = [ports.find(nic.mac_address), toMac(neighbour.switch_chassis_id ?? "")];
    if (!port || !port_id || !switch_id) continue;
    const heard = { port_id, switch_id, ...(switch_info && { switch_info }) };
    ports.edit(port, { local_link_connection: { ...heard, ...port.local_link_connection } });
  }
}

export function placePorts({ draft, ports }: Findings, { nics }: Facts): void {
  const networks = Object.entries(draft.settings.inspection_physical_networks);
  for (const { mac_address, ipv4_address, ipv6_address } of nics) {
    const port = ports.find(mac_address);
    const [, physical_network] =
      networks.find(([cidr]) => isInNetwork(ipv4_address ?? "", cidr)) ??
      networks.find(([cidr]) => isInNetwork(ipv6_address ?? "", cidr)) ??
      [];
    if (port && !port.portgroup_uuid && physical_network) ports.edit(port, { physical_network });
  }
}

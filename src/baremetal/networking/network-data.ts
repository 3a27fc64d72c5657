/** Derives `network_data.json` from a node's NICs and the network ports on them. */
import type { Database } from "../../db/database.ts";
import type { JsonObject } from "../../json.ts";
import { addressAndMask, readVifs, type Vif } from "../../network/interface.ts";
import { BOND_MODES } from "../nodes/network-data-schema.ts";
import type { World } from "../nodes/world.ts";
import { agentPortsOf } from "./agent-networks.ts";
import { bondProperties, movesSwitch, type Nic, nicOf, readNics } from "./nics.ts";

type Machine = Pick<World, "node" | "ports">;

/** A mode that Linux does not know becomes the one that works on any switch. */
const bondMode = (mode: string) =>
  BOND_MODES.find((name, number) => mode === name || mode === String(number)) ?? "active-backup";

function route(destination: string, gateway: string) {
  const { address, netmask } = addressAndMask(destination);
  return { network: address, netmask, gateway };
}

class Document {
  readonly links: JsonObject[] = [];
  readonly networks: JsonObject[] = [];
  readonly nameservers = new Set<string>();

  /** Gives its id. */
  #addLink(link: JsonObject): string {
    const id = `iface${this.links.length}`;
    this.links.push({ id, ...link });
    return id;
  }

  #addNetworks(link: string, { port, subnets }: Vif): void {
    const routed = new Set<string>();
    for (const { subnet_id, ip_address } of port.fixed_ips) {
      const subnet = subnets.find(({ uuid }) => uuid === subnet_id);
      if (!subnet) continue;
      const { ip_version, ipv6_address_mode, gateway_ip, host_routes } = subnet;
      const common = { id: `network${this.networks.length}`, link, network_id: port.network_id };
      const routes = [
        ...(gateway_ip ? [route(ip_version === 4 ? "0.0.0.0/0" : "::/0", gateway_ip)] : []),
        ...host_routes.map(({ destination, nexthop }) => route(destination, nexthop)),
      ];
      // Such an address follows from the MAC, which the port does not have while the agent runs.
      const isAutomatic = ipv6_address_mode === "slaac" || ipv6_address_mode === "dhcpv6-stateless";
      this.networks.push({
        ...common,
        ...(isAutomatic
          ? { type: "ipv6_slaac" }
          : { type: `ipv${ip_version}`, ip_address, netmask: addressAndMask(subnet.cidr).netmask }),
        routes: routed.has(subnet_id) ? [] : routes,
      });
      routed.add(subnet_id);
      for (const address of subnet.dns_nameservers) this.nameservers.add(address);
    }
  }

  add({ row, group, members }: Nic, vif: Vif): void {
    const { mtu } = vif.network;
    const own = { vif_id: vif.port.uuid, mtu, ethernet_mac_address: row.address ?? vif.port.mac_address };
    const link = this.#addLink(
      group
        ? {
            ...bondProperties(group),
            ...own,
            type: "bond",
            bond_mode: bondMode(group.mode),
            bond_links: members.map(({ address }) =>
              this.#addLink({ type: "phy", ethernet_mac_address: address, mtu }),
            ),
          }
        : { ...own, type: "phy" },
    );
    this.#addNetworks(link, vif);
    for (const subport of vif.subports) {
      const { port, network, tag } = subport;
      const vlan = { type: "vlan", vlan_link: link, vlan_id: tag, vlan_mac_address: port.mac_address };
      this.#addNetworks(this.#addLink({ ...vlan, vif_id: port.uuid, mtu: network.mtu }), subport);
    }
  }
}

async function describe(db: Database, held: [Nic, string][]): Promise<JsonObject | undefined> {
  const vifs = await readVifs(
    db,
    held.map(([, id]) => id),
  );
  const document = new Document();
  for (const [nic, id] of held) {
    const vif = vifs.get(id);
    if (vif) document.add(nic, vif);
  }
  const { links, networks, nameservers } = document;
  const services = [...nameservers].map((address) => ({ type: "dns", address }));
  return links.length > 0 ? { links, networks, services } : undefined;
}

/** Undefined if the node has no VIF. */
export async function instanceNetworkData(db: Database, machine: Machine): Promise<JsonObject | undefined> {
  const nics = await readNics(db, machine);
  return describe(
    db,
    nics.flatMap((nic): [Nic, string][] => (nic.row.vif ? [[nic, nic.row.vif]] : [])),
  );
}

/** For an agent that boots without DHCP, once it has joined its network. The node's own document comes first. */
export async function ramdiskNetworkData(db: Database, machine: Machine): Promise<JsonObject | undefined> {
  const { node, ports } = machine;
  if (Object.keys(node.network_data).length > 0) return node.network_data;
  const held = ports.flatMap((port) => agentPortsOf(port).map((id): [Nic, string] => [nicOf(port), id]));
  return held.length > 0 || movesSwitch(node) ? describe(db, held) : instanceNetworkData(db, machine);
}

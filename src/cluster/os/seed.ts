/** What cloud-init finds on its NoCloud disk. It is made anew at each start, so it follows the guest to any host. */
import { readVifs, type Vif } from "../../network/interface.ts";
import type { Instance, Nic } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import type { Network } from "../networks/store.ts";
import { isCloudImage, nameserversOf } from "./cloud-image.ts";
import { networksOf } from "./environment.ts";
import { choiceOf } from "./parameters.ts";

/** In the terms of cloud-init's network configuration, version 2. */
interface Addressing {
  dhcp4?: boolean;
  dhcp6?: boolean;
  mtu?: number;
  addresses?: string[];
  routes?: { to: string; via: string }[];
  nameservers?: { addresses: string[] };
}

const withPrefix = (address: string, cidr: string) => `${address}/${cidr.split("/")[1]}`;

const defaultRoute = (via: string | null) =>
  via ? [{ to: via.includes(":") ? "::/0" : "0.0.0.0/0", via }] : [];

function onNetwork({ ip }: Nic, network: Network | undefined, nameservers: string[]): Addressing {
  if (!ip || !network) return { dhcp4: true };
  return {
    addresses: [withPrefix(ip, network.network)],
    routes: defaultRoute(network.gateway),
    nameservers: { addresses: nameservers },
  };
}

/** DHCP wherever a subnet has it, so that the guest follows later changes to the port. */
function onPort({ port, network, subnets }: Vif, nameservers: string[]): Addressing {
  const manual = subnets.filter((subnet) => !subnet.enable_dhcp);
  const leased = subnets.filter((subnet) => subnet.enable_dhcp);
  return {
    mtu: network.mtu,
    dhcp4: leased.some((subnet) => subnet.ip_version === 4),
    dhcp6: leased.some((subnet) => subnet.ip_version === 6 && subnet.ipv6_address_mode !== "slaac"),
    addresses: manual.flatMap(({ uuid, cidr }) =>
      port.fixed_ips.filter((ip) => ip.subnet_id === uuid).map((ip) => withPrefix(ip.ip_address, cidr)),
    ),
    routes: manual.flatMap(({ gateway_ip, host_routes }) => [
      ...defaultRoute(gateway_ip),
      ...host_routes.map(({ destination, nexthop }) => ({ to: destination, via: nexthop })),
    ]),
    nameservers: { addresses: [...nameservers, ...manual.flatMap((subnet) => subnet.dns_nameservers)] },
  };
}

async function networkData(context: JobContext, nics: Nic[], nameservers: string[]): Promise<string> {
  const known = await networksOf(context, nics);
  const vifs = await readVifs(
    context.db,
    nics.flatMap((nic) => nic.port ?? []),
  );
  const routed = new Set<string>();
  const ethernets = nics.map((nic, index) => {
    const vif = vifs.get(nic.port ?? "");
    const addressing = vif ? onPort(vif, nameservers) : onNetwork(nic, known.get(nic.network), nameservers);
    // The first NIC with a route to somewhere has it.
    const routes = addressing.routes?.filter(({ to }) => !routed.has(to) && routed.add(to));
    return [
      `eth${index}`,
      { match: { macaddress: nic.mac }, "set-name": `eth${index}`, ...addressing, routes },
    ];
  });
  return JSON.stringify({ version: 2, ethernets: Object.fromEntries(ethernets) });
}

/** Undefined for any other OS. JSON is YAML too. */
export async function describeSeed(context: JobContext, instance: Instance) {
  if (!isCloudImage(instance.os)) return undefined;
  const choice = await choiceOf(context, instance);
  const { ssh_keys = "", user_data = "#cloud-config\n", vendor_data, network_config } = choice.parameters;
  const keys = ssh_keys.split(/[\r\n]/).map((line) => line.trim());
  return {
    "meta-data": JSON.stringify({
      "instance-id": instance.uuid,
      "local-hostname": instance.name,
      "public-keys": keys.filter((key) => key !== "" && !key.startsWith("#")),
    }),
    "user-data": user_data,
    "network-config": network_config ?? (await networkData(context, instance.nics, nameserversOf(choice))),
    ...(vendor_data !== undefined && { "vendor-data": vendor_data }),
  };
}

/** A subnet's DHCP options. */
import { type SQL, sql } from "drizzle-orm";
import type { RowKey, WantedRow } from "../../../bridges/protocol/ovn.ts";
import type { Settings } from "../../../settings/definition.ts";
import type { IpVersion } from "../../addresses/ip.ts";
import { networks } from "../../networks/store.ts";
import { Owner } from "../../ports/owners.ts";
import { ports } from "../../ports/store.ts";
import { NO_DNS_DOMAIN } from "../../settings-schema.ts";
import { type Subnet, subnets } from "../../subnets/store.ts";
import { dhcpValue } from "./dhcp-values.ts";
import { factsOf, idsOf, type Kind, themselves } from "./kind.ts";
import { type Texts, texts } from "./names.ts";

const FIELDS = [
  "uuid",
  "revision",
  "network_id",
  "ip_version",
  "cidr",
  "gateway_ip",
  "enable_dhcp",
  "dns_nameservers",
  "host_routes",
  "ipv6_address_mode",
] as const;

export interface SubnetFacts extends Pick<Subnet, (typeof FIELDS)[number]> {
  mtu: number;
  metadataAddress: string | null;
}

/** Of the row called `subnet`. */
export const subnetFacts: SQL = factsOf(subnets, "subnet", FIELDS, {
  mtu: sql`(select mtu from ${networks.table} where uuid = subnet.network_id)`,
  metadataAddress: sql`(select held.value ->> 'ip_address'
    from ${ports.table} as service indexed by network_ports_device_id, json_each(service.fixed_ips) as held
    where service.device_id = 'ovnmeta-' || subnet.network_id and service.network_id = subnet.network_id
      and service.device_owner = ${Owner.metadata} and held.value ->> 'subnet_id' = subnet.uuid
    order by service.id, held.key limit 1)`,
});

const METADATA_CIDR = "169.254.169.254/32";

export const hasDhcp = (subnet: Pick<Subnet, "enable_dhcp" | "ipv6_address_mode">): boolean =>
  subnet.enable_dhcp && subnet.ipv6_address_mode !== "slaac";

const setOf = (items: string[]) => (items.length > 0 ? `{${items.join(", ")}}` : null);

/** Any MAC will do, as long as it stays the same. */
const serverMac = ({ uuid }: SubnetFacts) => `fa:16:3e${uuid.slice(0, 6).replace(/../g, ":$&")}`;

/** The unspecified address alone asks for none. */
function dnsServers({ dns_nameservers: own, ip_version }: SubnetFacts, settings: Settings): string | null {
  const isOfFamily = (address: string) => address.includes(":") === (ip_version === 6);
  const servers = (own.length > 0 ? own : settings.ovn_dns_servers).filter(isOfFamily);
  return ["0.0.0.0", "::"].includes(servers.join()) ? null : setOf(servers);
}

const globalOptions = (version: IpVersion, options: Texts) =>
  Object.fromEntries(Object.entries(options).map(([name, text]) => [name, dhcpValue(version, name, text)]));

function optionsV4(subnet: SubnetFacts, settings: Settings): Texts {
  const { gateway_ip, metadataAddress } = subnet;
  const server_id = gateway_ip ?? metadataAddress;
  if (server_id === null) return {};
  const routes = [
    ...(metadataAddress ? [`${METADATA_CIDR},${metadataAddress}`] : []),
    ...subnet.host_routes.map(({ destination, nexthop }) => `${destination},${nexthop}`),
  ];
  // A client that gets routes ignores the router option.
  if (routes.length > 0 && gateway_ip) routes.push(`0.0.0.0/0,${gateway_ip}`);
  return texts({
    server_id,
    server_mac: serverMac(subnet),
    lease_time: settings.ovn_dhcp_default_lease_time,
    mtu: subnet.mtu,
    domain_name: settings.dns_domain === NO_DNS_DOMAIN ? null : `"${settings.dns_domain}"`,
    router: gateway_ip,
    dns_server: dnsServers(subnet, settings),
    classless_static_route: setOf(routes),
    ...globalOptions(4, settings.ovn_dhcp4_global_options),
  });
}

const optionsV6 = (subnet: SubnetFacts, settings: Settings): Texts =>
  texts({
    server_id: serverMac(subnet),
    dns_server: dnsServers(subnet, settings),
    dhcpv6_stateless: subnet.ipv6_address_mode === "dhcpv6-stateless" || null,
    ...globalOptions(6, settings.ovn_dhcp6_global_options),
  });

export const subnetOptions = (subnet: SubnetFacts, settings: Settings): Texts =>
  (subnet.ip_version === 4 ? optionsV4 : optionsV6)(subnet, settings);

/** The subnet's own row or, with a port, that port's copy. */
export const dhcpKey = (subnet: string, port?: string): RowKey => ({
  table: "DHCP_Options",
  key: port ? `${subnet} ${port}` : subnet,
});

export const dhcpRow = (subnet: SubnetFacts, options: Texts, port_id?: string): WantedRow => ({
  table: "DHCP_Options",
  columns: {
    cidr: subnet.cidr,
    options,
    external_ids: texts({
      subnet_id: subnet.uuid,
      port_id,
      "neutron:network_id": subnet.network_id,
      "neutron:revision_number": subnet.revision,
    }),
  },
});

const onNetworks = (changed: SQL) => sql`${idsOf(subnets.table)} where network_id in ${changed}`;

export const subnetKind: Kind<SubnetFacts> = {
  name: "subnet",
  all: idsOf(subnets.table),
  reachedBy: { subnet: themselves, mtu: onNetworks, metadata: onNetworks },
  facts: sql`select ${subnetFacts} from ${subnets.table} as subnet where subnet.uuid = page.id`,
  wants: (subnet, settings) => ({
    rows: hasDhcp(subnet) ? [dhcpRow(subnet, subnetOptions(subnet, settings))] : [],
  }),
};

/**
 * The DHCP options that OVN knows. northd pastes their values into a flow's actions as they are, so only a
 * value of the option's type may reach it: anything else could end the action, or silence the port's DHCP.
 */
import { parseCidr } from "../../addresses/cidr.ts";
import { type IpVersion, parseIp } from "../../addresses/ip.ts";

/** Gives the value in OVN's syntax, or nothing if it is not of the type. */
type Form = (text: string) => string | undefined;

const itemsOf = (text: string) =>
  text
    .replace(/^\s*\{(.*)\}\s*$/, "$1")
    .split(/[,;]/)
    .map((item) => item.trim());

const asSet = (text: string) => `{${text.replace(/^\s*\{(.*)\}\s*$/, "$1").replaceAll(";", ", ")}}`;

const addresses =
  (version: IpVersion): Form =>
  (text) => {
    const items = itemsOf(text);
    if (!/^[ -~]*$/.test(text) || !items.every((item) => parseIp(item)?.version === version)) return;
    return text === items[0] ? text : asSet(text);
  };

const routes: Form = (text) => {
  const items = itemsOf(text);
  const fits = (item: string, at: number) => (at % 2 === 0 ? parseCidr(item) : parseIp(item))?.version === 4;
  return /^[ -~]*$/.test(text) && items.length % 2 === 0 && items.every(fits) ? asSet(text) : undefined;
};

const number =
  (bits: number): Form =>
  (text) =>
    /^\d{1,10}$/.test(text) && Number(text) < 2 ** bits ? String(Number(text)) : undefined;

/** OVN's strings are JSON's. An option's length is one byte. */
const string: Form = (text) => {
  const bare = text.replace(/^"(.*)"$/, "$1");
  const fits = bare !== "" && !/[\p{Cc}\p{Cs}]/u.test(bare) && new TextEncoder().encode(bare).length <= 255;
  return fits ? JSON.stringify(bare) : undefined;
};

const domains: Form = (text) =>
  /^"?([\w-]{1,63}\.)*[\w-]{1,63}\.?(, ?([\w-]{1,63}\.)*[\w-]{1,63}\.?)*"?$/.test(text)
    ? string(text.replaceAll('"', ""))
    : undefined;

const mac: Form = (text) => (/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/i.test(text) ? text : undefined);

const ipv4 = addresses(4);
const oneIpv4: Form = (text) => (parseIp(text)?.version === 4 ? text : undefined);

/** By OVN's name: the form, then what users call it. Only a bare metal port may use a name with a tag. */
const OPTIONS: Record<IpVersion, Record<string, [Form, ...string[]]>> = {
  4: {
    netmask: [oneIpv4, "netmask", "1"],
    router: [ipv4, "router", "3"],
    dns_server: [ipv4, "dns-server", "6"],
    log_server: [ipv4, "log-server", "7"],
    lpr_server: [ipv4, "lpr-server", "9"],
    domain_name: [string, "domain-name", "15"],
    swap_server: [ipv4, "swap-server", "16"],
    ip_forward_enable: [number(1), "ip-forward-enable", "19"],
    policy_filter: [ipv4, "policy-filter", "21"],
    default_ttl: [number(8), "default-ttl", "23"],
    mtu: [number(16), "mtu", "26"],
    router_discovery: [number(1), "router-discovery", "31"],
    router_solicitation: [ipv4, "router-solicitation", "32"],
    arp_cache_timeout: [number(32), "arp-timeout", "35"],
    ethernet_encap: [number(1), "ethernet-encap", "36"],
    tcp_ttl: [number(8), "tcp-ttl", "37"],
    tcp_keepalive_interval: [number(32), "tcp-keepalive", "38"],
    nis_server: [ipv4, "nis-server", "41"],
    ntp_server: [ipv4, "ntp-server", "42"],
    lease_time: [number(32), "lease-time", "51"],
    server_id: [oneIpv4, "server-id", "54"],
    T1: [number(32), "T1", "58"],
    T2: [number(32), "T2", "59"],
    tftp_server: [string, "tftp-server", "66"],
    bootfile_name: [string, "bootfile-name", "67", "tag:ipxe,bootfile-name", "tag:ipxe,67"],
    bootfile_name_alt: [string, "bootfile-name-alt", "tag:!ipxe,bootfile-name", "tag:!ipxe,67"],
    domain_search_list: [domains, "domain-search", "119"],
    classless_static_route: [routes, "classless-static-route", "121"],
    tftp_server_address: [ipv4, "tftp-server-address", "150"],
    path_prefix: [string, "path-prefix", "210"],
    ms_classless_static_route: [routes, "ms-classless-static-route", "249"],
    wpad: [string, "wpad", "252"],
    next_server: [oneIpv4, "server-ip-address", "255"],
  },
  6: {
    server_id: [mac, "server-id", "2"],
    ia_addr: [addresses(6), "ia-addr", "5"],
    dns_server: [addresses(6), "dns-server", "23"],
    domain_search: [string, "domain-search", "24"],
    bootfile_name: [string, "bootfile-name", "59", "tag:ipxe6,bootfile-name", "tag:ipxe6,59"],
    bootfile_name_alt: [string, "tag:!ipxe6,bootfile-name", "tag:!ipxe6,59"],
  },
};

export const ovnOptionName = (version: IpVersion, given: string): string | undefined =>
  Object.entries(OPTIONS[version]).find(([, names]) => names.includes(given))?.[0];

export const dhcpValue = (version: IpVersion, name: string, text: string): string | undefined =>
  Object.hasOwn(OPTIONS[version], name) ? OPTIONS[version][name]?.[0](text) : undefined;

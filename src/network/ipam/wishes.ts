/** Which subnets may serve a port, and what its `fixed_ips` ask of them. */
import { cidrHolds, cidrOf } from "../addresses/cidr.ts";
import { formatIp, ipOf } from "../addresses/ip.ts";
import { eui64, isEui64 } from "../addresses/mac.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { isRouterInterface, isRouterPort, Owner } from "../ports/owners.ts";
import type { AskedIp, FixedIp, Port } from "../ports/store.ts";
import { isAutoAddressed } from "../subnets/layout.ts";
import type { Subnet } from "../subnets/store.ts";
import type { Wish } from "./allocator.ts";

export type Applicant = Pick<
  Port,
  "network_id" | "device_owner" | "mac_address" | "host_id" | "vnic_type" | "profile"
>;

/** Whether the port's host is on that segment. */
export type Reach = (port: Applicant, segmentId: string) => boolean;

export function serves(subnet: Subnet, owner: string): boolean {
  const types = subnet.service_types;
  return types.length === 0 || types.includes(owner) || (subnet.enable_dhcp && owner === Owner.dhcp);
}

const notServed = ({ network_id, device_owner }: Applicant) =>
  fault(
    409,
    "IpAddressGenerationFailureNoMatchingSubnet",
    `No valid service subnet for the given device owner, network ${network_id}, service type ${device_owner}.`,
  );

export const exhausted = ({ network_id }: Applicant) =>
  fault(409, "IpAddressGenerationFailure", `No more IP addresses available on network ${network_id}.`);

function onSegmentOf(asked: AskedIp[], subnets: Subnet[]): Subnet[] {
  const segments = new Set<string | null>();
  for (const { subnet_id, ip_address } of asked) {
    const named = subnets.find((subnet) =>
      subnet_id ? subnet.uuid === subnet_id : ip_address && cidrHolds(cidrOf(subnet.cidr), ipOf(ip_address)),
    );
    // The check of that address refuses it, with a better message.
    if (!named) return subnets;
    if (segments.add(named.segment_id).size > 1) {
      const message = "Cannot allocate addresses from different segments.";
      throw fault(400, "FixedIpsSubnetsNotOnSameSegment", message);
    }
  }
  const [segment = null] = segments;
  return subnets.filter((subnet) => subnet.segment_id === segment);
}

export function subnetsInReach(
  port: Applicant,
  subnets: Subnet[],
  reach: Reach,
  asked?: AskedIp[],
): Subnet[] {
  const serving = subnets.filter((subnet) => serves(subnet, port.device_owner));
  if (port.host_id || !asked)
    return serving.filter(({ segment_id }) => segment_id === null || reach(port, segment_id));
  return port.device_owner === Owner.metadata ? serving : onSegmentOf(asked, serving);
}

/** Those made for the port's kind come first. `deferred`: the choice must wait for the port's host. */
export function candidateSubnets(
  port: Applicant,
  subnets: Subnet[],
  reach: Reach,
  asked?: AskedIp[],
): Subnet[] | "deferred" {
  const reached = subnetsInReach(port, subnets, reach, asked);
  if (reached.length > 0 || subnets.length === 0) {
    return reached.sort((a, b) => Math.sign(b.service_types.length) - Math.sign(a.service_types.length));
  }
  const host = port.host_id;
  if (host && subnets.some((subnet) => subnet.segment_id !== null)) {
    const message = `Host ${host} is not connected to any segments on routed provider network '${port.network_id}'.  It should be connected to one.`;
    throw fault(409, "HostNotConnectedToAnySegment", message);
  }
  if (subnets.some((subnet) => serves(subnet, port.device_owner))) return "deferred";
  throw notServed(port);
}

function isUsable(subnet: Subnet, address: string, owner: string): boolean {
  const [cidr, ip] = [cidrOf(subnet.cidr), ipOf(address)];
  if (!cidrHolds(cidr, ip)) return false;
  // The first address of an IPv6 subnet is its routers' anycast address.
  if (ip.version === 6) return ip.value !== cidr.first || owner === "" || isRouterPort(owner);
  return cidr.prefixLength > 30 || (ip.value !== cidr.first && ip.value !== cidr.last);
}

function subnetFor(port: Applicant, { subnet_id, ip_address }: AskedIp, candidates: Subnet[]): Subnet {
  if (candidates.length === 0) throw invalidInput("IP allocation requires subnets for network");
  if (subnet_id !== undefined) {
    const subnet = candidates.find(({ uuid }) => uuid === subnet_id);
    if (!subnet) {
      throw invalidInput(
        `Failed to create port on network ${port.network_id}, because fixed_ips included invalid subnet ${subnet_id}`,
      );
    }
    if (ip_address === undefined || isUsable(subnet, ip_address, port.device_owner)) return subnet;
    const message = `IP address ${ip_address} is not a valid IP for the specified subnet.`;
    throw fault(400, "InvalidIpForSubnet", message);
  }
  if (ip_address === undefined) throw invalidInput("IP allocation requires subnet_id or ip_address");
  const subnet = candidates.find((each) => isUsable(each, ip_address, port.device_owner));
  if (subnet) return subnet;
  const message = `IP address ${ip_address} is not a valid IP for any of the subnets on the specified network.`;
  throw fault(400, "InvalidIpForNetwork", message);
}

export const automaticAddress = (port: Applicant, subnet: Subnet): FixedIp => ({
  subnet_id: subnet.uuid,
  ip_address: formatIp(eui64(cidrOf(subnet.cidr), port.mac_address)),
});

const anyOf = (port: Applicant, from: [Subnet, ...Subnet[]]): Wish => ({
  from,
  lowest: port.device_owner === Owner.dhcp || port.device_owner === Owner.metadata,
});

function wishFor(port: Applicant, asked: AskedIp, candidates: Subnet[]): Wish {
  const subnet = subnetFor(port, asked, candidates);
  const { ip_address } = asked;
  if (!isAutoAddressed(subnet) || isRouterInterface(port.device_owner)) {
    return ip_address === undefined ? anyOf(port, [subnet]) : { subnet_id: subnet.uuid, ip_address };
  }
  const automatic = automaticAddress(port, subnet);
  if (ip_address === undefined || ip_address === automatic.ip_address) return automatic;
  const message = `IPv6 address ${ip_address} cannot be directly assigned to a port on subnet ${subnet.uuid} as the subnet is configured for automatic addresses`;
  throw fault(400, "AllocationOnAutoAddressSubnet", message);
}

/** Whatever it asks for, a host gives itself an address on each SLAAC subnet that it has none on. */
function withAutomatic(port: Applicant, wishes: Wish[], candidates: Subnet[], kept: FixedIp[]): Wish[] {
  if (isRouterInterface(port.device_owner)) return wishes;
  const lacks = (subnet: Subnet) =>
    ![...wishes, ...kept].some((wish) => "subnet_id" in wish && wish.subnet_id === subnet.uuid);
  const missing = candidates.filter((subnet) => isAutoAddressed(subnet) && lacks(subnet));
  return [...wishes, ...missing.map((subnet) => automaticAddress(port, subnet))];
}

/** Without `asked`, a port gets one address of each version. */
export function wishesOf(
  port: Applicant,
  candidates: Subnet[],
  asked?: AskedIp[],
  kept: FixedIp[] = [],
): Wish[] {
  const wishes =
    asked?.map((each) => wishFor(port, each, candidates)) ??
    [4, 6].flatMap((version) => {
      const [first, ...rest] = candidates.filter(
        (each) => each.ip_version === version && !isAutoAddressed(each),
      );
      return first ? anyOf(port, [first, ...rest]) : [];
    });
  return withAutomatic(port, wishes, candidates, kept);
}

/** What an update's `fixed_ips` keep of the addresses held, and what more they ask for. */
export function compareIps(port: Applicant, held: FixedIp[], asked: AskedIp[], subnets: Subnet[]) {
  const automatic = (ip: FixedIp) =>
    !isRouterInterface(port.device_owner) &&
    subnets.find((subnet) => subnet.uuid === ip.subnet_id && isAutoAddressed(subnet));
  const left = new Set(held);
  const kept: FixedIp[] = [];
  const keep = (matches: (ip: FixedIp) => boolean) => {
    const ip = [...left].find(matches);
    return ip !== undefined && left.delete(ip) && kept.push(ip) > 0;
  };
  const added = asked
    .filter(({ ip_address }) => !keep((ip) => ip.ip_address === ip_address))
    .filter(
      ({ subnet_id, ip_address }) => ip_address !== undefined || !keep((ip) => ip.subnet_id === subnet_id),
    );
  kept.push(...[...left].filter(automatic));
  // An address made from a MAC follows the MAC.
  const follow = (ip: FixedIp) => {
    const subnet = automatic(ip);
    if (!subnet || !isEui64(ipOf(ip.ip_address))) return true;
    if (automaticAddress(port, subnet).ip_address === ip.ip_address) return true;
    added.push({ subnet_id: ip.subnet_id });
    return false;
  };
  return { kept: kept.filter(follow), added };
}

/** What a port's security groups do with a packet. */
import { cidrHolds, cidrOf } from "../addresses/cidr.ts";
import { ipOf } from "../addresses/ip.ts";
import type { Port } from "../ports/store.ts";
import { isIcmp, protocolNumber } from "../security-groups/protocols.ts";
import { type Ending, type Journey, subject } from "./journey.ts";
import { describe, type Packet, versionOf } from "./packet.ts";
import type { Filter } from "./sight.ts";

type Rule = Filter["rules"][number];

const ECHO_TYPES = { 4: { request: 8, reply: 0 }, 6: { request: 128, reply: 129 } };

export const covers = (prefix: string, address: string) => cidrHolds(cidrOf(prefix), ipOf(address));

function matchesTraffic(rule: Rule, packet: Packet): boolean {
  const { protocol, port_range_min: least, port_range_max: most } = rule;
  const version = versionOf(packet);
  if (rule.ethertype !== `IPv${version}`) return false;
  if (protocol === null) return true;
  if (packet.protocol === "icmp") {
    const type = ECHO_TYPES[version][packet.isReply ? "reply" : "request"];
    return isIcmp(protocol) && (least ?? type) === type && (most ?? 0) === 0;
  }
  const { port } = packet.destination;
  const isInRange = (least ?? port) <= port && port <= (most ?? port);
  return protocolNumber(protocol) === protocolNumber(packet.protocol) && isInRange;
}

/** Undefined if that depends on what the caller cannot see. */
function matchesRemote(rule: Rule, remote: string, filter: Filter): boolean | undefined {
  if (rule.remote_ip_prefix) return covers(rule.remote_ip_prefix, remote);
  if (rule.remote_group_id) {
    if (filter.groupsOfRemote.includes(rule.remote_group_id)) return true;
    return filter.fullySeenGroups.includes(rule.remote_group_id) ? false : undefined;
  }
  if (!rule.remote_address_group_id) return true;
  const group = filter.addressGroups.find(({ uuid }) => uuid === rule.remote_address_group_id);
  return group?.addresses.some((prefix) => covers(prefix, remote));
}

function describeRule(rule: Rule): string {
  const { protocol, port_range_min: least, port_range_max: most } = rule;
  const range = least === most ? `port ${least}` : `ports ${least} to ${most}`;
  const detail = least === null ? "" : ` ${protocol && isIcmp(protocol) ? `type ${least}` : range}`;
  const remote =
    rule.remote_ip_prefix ??
    (rule.remote_group_id && `group ${rule.remote_group_id}`) ??
    (rule.remote_address_group_id && `address group ${rule.remote_address_group_id}`) ??
    "anywhere";
  return `${protocol ?? `all ${rule.ethertype}`}${detail} ${rule.direction === "ingress" ? "from" : "to"} ${remote}`;
}

/** Gives nothing if the packet passes. */
export async function applyGroups(
  journey: Journey,
  port: Port,
  direction: "ingress" | "egress",
): Promise<Ending | undefined> {
  const { packet } = journey;
  const remote = (direction === "ingress" ? packet.source : packet.destination).address;
  const filter = await journey.sight.filter(port.uuid, remote);
  const here = subject("port", port);
  const way = direction === "ingress" ? "in" : "out";
  if (packet.isReply && filter.groups.some((group) => group.stateful)) {
    journey.pass(here, `lets the reply ${way}, since its security groups are stateful`);
    return;
  }

  const candidates = filter.rules.filter(
    (rule) => rule.direction === direction && matchesTraffic(rule, packet),
  );
  const rule = candidates.find((each) => matchesRemote(each, remote, filter));
  const group = filter.groups.find(({ uuid }) => uuid === rule?.security_group_id);
  const nameOf = ({ name, uuid }: Filter["groups"][number]) => (name ? JSON.stringify(name) : uuid);
  if (rule && group) {
    const what = `of group ${nameOf(group)} lets it ${way}: ${describeRule(rule)}`;
    journey.pass(subject("security_group_rule", rule), what);
    return;
  }
  if (filter.hasHiddenGroups || candidates.some((each) => matchesRemote(each, remote, filter) === undefined))
    return journey.end(
      "unknown",
      here,
      `lets it ${way} or not according to a group that you cannot fully see`,
    );
  if (filter.groups.length === 0)
    return journey.end("stopped", here, `has port security and no security group, so it lets nothing ${way}`);
  const groups = `${packet.isReply ? "stateless " : ""}security groups (${filter.groups.map(nameOf).join(", ")})`;
  return journey.end("stopped", here, `has no ${direction} rule for ${describe(packet)} in its ${groups}`);
}

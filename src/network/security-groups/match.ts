/** Which combinations of a rule's fields make sense, and when two rules are the same. */
import { cidrOf } from "../addresses/cidr.ts";
import { fault } from "../conventions/errors.ts";
import { invalidPort, type Match } from "./match-schema.ts";
import { hasPorts, isIcmp, isIpv6Only, PROTOCOLS_WITH_PORTS, protocolNumber } from "./protocols.ts";

const refusal = (type: string, message: string) => fault(400, `SecurityGroup${type}`, message);

function checkIcmp({ port_range_min: type, port_range_max: code }: Match): void {
  for (const [what, value] of [
    ["type (port_range_min)", type],
    ["code (port_range_max)", code],
  ] as const) {
    if (value !== null && value > 255) {
      throw refusal("InvalidIcmpValue", `Invalid value for ICMP ${what} ${value}. It must be 0 to 255.`);
    }
  }
  if (type === null) {
    const message = `ICMP code (port-range-max) ${code} is provided but ICMP type (port-range-min) is missing.`;
    throw refusal("MissingIcmpType", message);
  }
}

function checkPorts(match: Match): void {
  const { protocol, port_range_min: least, port_range_max: most } = match;
  if (least === null && most === null) return;
  if (protocol === null) {
    throw refusal("ProtocolRequiredWithPorts", "Must also specify protocol if port range is given.");
  }
  if (isIcmp(protocol)) {
    checkIcmp(match);
  } else if (!hasPorts(protocol)) {
    const others = PROTOCOLS_WITH_PORTS.join(", ").toUpperCase();
    throw refusal(
      "InvalidProtocolForPort",
      `Ports cannot be specified for protocol ${protocolNumber(protocol)}. Ports are only supported for ${others}.`,
    );
  } else if (least === 0 || most === 0) {
    throw invalidPort(0);
  } else if (least === null || most === null || least > most) {
    throw refusal("InvalidPortRange", "For TCP/UDP protocols, port_range_min must be <= port_range_max");
  }
}

/** Puts the rule into its canonical form, or refuses it. */
export function settleMatch(match: Match): void {
  if (match.ethertype === "IPv6" && match.protocol !== null && isIcmp(match.protocol)) {
    match.protocol = /^\d/.test(match.protocol) ? "58" : "ipv6-icmp";
  }
  if (match.port_range_min === 1 && match.port_range_max === 65535) {
    match.port_range_min = match.port_range_max = null;
  }
  checkPorts(match);
  const { ethertype, protocol, remote_ip_prefix: prefix } = match;
  if (prefix !== null && ethertype !== `IPv${cidrOf(prefix).version}`) {
    throw refusal("RuleParameterConflict", `Conflicting value ethertype ${ethertype} for CIDR ${prefix}`);
  }
  if (ethertype === "IPv4" && protocol !== null && isIpv6Only(protocol)) {
    throw refusal("EthertypeConflictWithProtocol", `Invalid ethertype IPv4 for protocol ${protocol}.`);
  }
  if ([prefix, match.remote_group_id, match.remote_address_group_id].filter(Boolean).length > 1) {
    throw refusal(
      "MultipleRemoteEntites",
      "Only one of remote_ip_prefix or remote_group_id or remote_address_group_id may be provided.",
    );
  }
}

/** The same for duplicates. As upstream, prefixes that differ only in their host bits are not duplicates. */
export const signatureOf = (match: Match): string =>
  [
    match.direction,
    match.ethertype,
    match.protocol && protocolNumber(match.protocol),
    match.port_range_min,
    match.port_range_max,
    match.remote_ip_prefix?.replace(/^(0\.0\.0\.0|::)\/0$/, ""),
    match.remote_group_id,
    match.remote_address_group_id,
  ].join(" ");

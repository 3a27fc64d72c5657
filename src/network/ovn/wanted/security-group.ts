/** A security group is a port group with an ACL for each rule. Its ports bring their own places in it. */
import { sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { logs } from "../../logs/store.ts";
import { groupMemberTable } from "../../security-groups/member-store.ts";
import { isIcmp, protocolNumber } from "../../security-groups/protocols.ts";
import { securityGroupRules, securityGroups } from "../../security-groups/store.ts";
import { dropAcls, logging, loggingReplies, logOf } from "./acl-logging.ts";
import { factsOf, idsOf, type Kind, themselves } from "./kind.ts";
import { addressSetName, portGroup, portGroupName } from "./names.ts";

const ALLOW_PRIORITY = 1002;
const LOGGED_DROP_PRIORITY = 1001;

/** A list rather than an object, since a group may have very many. */
type Rule = [
  id: string,
  direction: string,
  ethertype: string,
  remote: string | null,
  protocol: string | null,
  least: number | null,
  most: number | null,
];

interface Facts {
  uuid: string;
  stateful: boolean;
  rules: Rule[];
  acceptLog: string | null;
  dropLog: string | null;
}

/** The only protocols whose ports OVN can match. */
const TRANSPORTS = ["tcp", "udp", "sctp"];

function protocolTerms([, , ethertype, , protocol, least, most]: Rule): string[] {
  if (protocol === null) return [];
  const term = (field: string, value: number | null) => (value === null ? [] : [`${field} ${value}`]);
  if (isIcmp(protocol)) {
    const icmp = ethertype === "IPv4" ? "icmp4" : "icmp6";
    return [icmp, ...term(`${icmp}.type ==`, least), ...term(`${icmp}.code ==`, most)];
  }
  const name = TRANSPORTS.find((each) => protocolNumber(each) === protocolNumber(protocol));
  if (!name) return [`ip.proto == ${protocolNumber(protocol)}`];
  if (least === most) return [name, ...term(`${name}.dst ==`, least)];
  return [name, ...term(`${name}.dst >=`, least), ...term(`${name}.dst <=`, most)];
}

/** A remote is a CIDR, or an id after `G` for a security group or `A` for an address group. */
function remoteSet(remote: string, family: string): string {
  if (remote.startsWith("G")) return `$${portGroupName(remote.slice(1))}_${family}`;
  return remote.startsWith("A") ? `$${addressSetName(remote.slice(1), family)}` : remote;
}

function matchOf(group: string, rule: Rule): string {
  const [, direction, ethertype, remote] = rule;
  const family = ethertype === "IPv4" ? "ip4" : "ip6";
  const [side, end] = direction === "ingress" ? ["outport", "src"] : ["inport", "dst"];
  const from = remote ? [`${family}.${end} == ${remoteSet(remote, family)}`] : [];
  return [`${side} == @${group}`, family, ...from, ...protocolTerms(rule)].join(" && ");
}

function aclsOf({ uuid, stateful, rules, acceptLog }: Facts): WantedRow[] {
  const group = portGroupName(uuid);
  // Rules that differ only in a prefix's host bits share the first one's ACL.
  const acls = new Map<string, WantedRow>();
  for (const rule of rules) {
    const [[id, direction], match] = [rule, matchOf(group, rule)];
    if (acls.has(match)) continue;
    acls.set(match, {
      table: "ACL",
      columns: {
        direction: direction === "ingress" ? "to-lport" : "from-lport",
        priority: ALLOW_PRIORITY,
        match,
        action: stateful ? "allow-related" : "allow-stateless",
        log: false,
        external_ids: { "neutron:security_group_rule_id": id },
        ...(acceptLog && { ...logging(acceptLog, stateful), ...loggingReplies(id) }),
      },
      parent: { ...portGroup(group), column: "acls" },
    });
  }
  return [...acls.values()];
}

/** As upstream, a log of a port covers the whole of each of the port's groups. */
const namesGroup = sql`log.resource_id = own.uuid or log.resource_id is null and exists (select 1
  from ${groupMemberTable} where port_id = log.target_id and security_group_id = own.uuid)`;

const every = idsOf(securityGroups.table);

export const securityGroupKind: Kind<Facts> = {
  name: "security_group",
  all: every,
  reachedBy: {
    group: themselves,
    wideLog: () => every,
    membership: (ports) => sql`select own.uuid as id from ${logs.table} as log
      cross join ${securityGroups.table} as own where log.target_id in ${ports}`,
  },
  facts: sql`select ${factsOf(securityGroups, "own", ["uuid", "stateful"], {
    acceptLog: logOf("ACCEPT", sql`${namesGroup} or log.resource_id is null and log.target_id is null`),
    dropLog: logOf("DROP", namesGroup),
  })} from ${securityGroups.table} as own where own.uuid = page.id`,
  longList: {
    name: "rules",
    members: sql`select security_group_id as owner, id as place, json_array(uuid, direction, ethertype,
        coalesce(normalized_cidr, 'G' || remote_group_id, 'A' || remote_address_group_id),
        protocol, port_range_min, port_range_max) as member
      from ${securityGroupRules.table} where security_group_id in (select id from page)`,
  },
  wants(facts) {
    const name = portGroupName(facts.uuid);
    return {
      rows: [
        { table: "Port_Group", columns: { name, external_ids: { "neutron:security_group_id": facts.uuid } } },
        ...aclsOf(facts),
        ...(facts.dropLog ? dropAcls(name, LOGGED_DROP_PRIORITY, logging(facts.dropLog, true)) : []),
      ],
    };
  },
};

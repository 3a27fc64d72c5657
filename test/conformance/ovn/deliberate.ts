/** Where Rackwire's rows may differ from Neutron's. docs/ovn-rows.md gives the reason for each, under its title. */

export interface Difference {
  stage: string;
  path: string;
  upstream: string | undefined;
  rackwire: string | undefined;
}

interface Deliberate {
  title: string;
  path: RegExp;
  /** Narrows it to these values. */
  only?(difference: Difference): boolean;
}

const bothHaveIt = ({ upstream, rackwire }: Difference) => Boolean(upstream && rackwire);

export const DELIBERATE: Deliberate[] = [
  { title: "Revision numbers", path: /: external_ids neutron:revision_number$/, only: bothHaveIt },
  {
    title: "`rackwire:owned`",
    path: /^(NAT snat|ACL \S+ 100[01]|BFD) .*: external_ids rackwire:owned$/,
  },
  {
    title: "A former subport's `tag`",
    path: /^Logical_Switch_Port \S+: tag$/,
    only: ({ stage, rackwire }) => stage !== "built" && rackwire === undefined,
  },
  {
    title: "The DHCP server's MAC",
    path: /^DHCP_Options .*: options server_(mac|id)$/,
    only: ({ upstream, rackwire }) => [upstream, rackwire].every((mac) => mac?.startsWith("fa:16:3e:")),
  },
  { title: "`ovn-owned`", path: /^DNS .*: options ovn-owned$/, only: ({ upstream }) => upstream === "false" },
  {
    title: "The label of a logged ACL",
    path: /^ACL .*: label$/,
    only: ({ upstream, rackwire }) => upstream !== "0" && rackwire !== "0",
  },
  { title: "A logged drop's label", path: /^ACL \S+ 1001 .*: (label|options log-related)$/ },
  { title: "`neutron:parent_hostname`", path: /: external_ids neutron:parent_hostname$/ },
  {
    title: "The metadata port's spare addresses",
    path: /^Logical_Switch_Port <\w+\.network:distributed\.\w+>: (addresses|external_ids neutron:cidrs)$/,
    only: ({ upstream = "", rackwire = "" }) => upstream.startsWith(rackwire),
  },
  {
    title: "The metadata port's MTU",
    path: /^Logical_Switch_Port <\w+\.network:distributed\.\w+>: external_ids neutron:mtu$/,
    only: ({ stage }) => stage !== "built",
  },
  {
    title: "An empty DNS row",
    path: /^DNS neutron-<blue>(: external_ids ls_name)?$|: dns_records -> DNS neutron-<blue>$/,
    only: ({ stage, rackwire }) => stage === "partly deleted" && rackwire === undefined,
  },
  {
    title: "Chassis groups after a gateway is removed",
    path: /^HA_Chassis(_Group| \d+ in) neutron-<(edge|blue|racks)>/,
    only: ({ stage }) => stage === "partly deleted",
  },
];

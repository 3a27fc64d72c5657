/** Where Rackwire's rows may differ from Neutron's. docs/ovn-rows.md gives the reason for each, under its title. */

export interface Difference {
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
    title: "The DHCP server's MAC",
    path: /^DHCP_Options .*: options server_(mac|id)$/,
    only: ({ upstream, rackwire }) => [upstream, rackwire].every((mac) => mac?.startsWith("fa:16:3e:")),
  },
  {
    title: "The label of a logged ACL",
    path: /^ACL .*: label$/,
    only: ({ upstream, rackwire }) => upstream !== "0" && rackwire !== "0",
  },
];

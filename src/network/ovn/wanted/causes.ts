/** What a log entry says has changed. Each kind of unit declares which of these topics reach it. */
import type { Settings } from "../../../settings/definition.ts";
import { isRouterPort, Owner } from "../../ports/owners.ts";
import { ovnSettings } from "../settings-schema.ts";
import type { Logged } from "./log-store.ts";

/** After each is what its ids name, if not the thing itself. */
export type Topic =
  | "everything"
  | "network"
  | "mtu" // networks
  | "dnsDomain" // networks
  | "networkQos" // networks
  | "segments" // networks
  | "metadata" // networks
  | "interfaces" // networks that have joined or left a router
  | "subnet"
  | "dhcpSwitched" // subnets
  | "subnetGateway"
  | "onboarded" // subnets that were only bumped, as when they join a pool
  | "pool"
  | "port"
  | "routerPort"
  | "floatingPort"
  | "distributedPort" // ports, while floating IPs leave from their chassis
  | "membership" // ports
  | "pair" // a network and an address, joined by a space
  | "router"
  | "distributedRouter"
  | "floatingIp"
  | "qosPolicy"
  | "group"
  | "addressGroup"
  | "log"
  | "wideLog"; // logs that name no group

export type Cause = [Topic, string];

/** Entries for rows that came in bulk, and in no order that the topics allow for. After one, everything is read anew. */
export const WHOLESALE = { imported: "rackwire.import.neutron", adopted: "rackwire.ovn.adopt" };

type Reading = (entry: Logged, settings: Settings) => Cause[];

const when = (condition: unknown, topic: Topic, id: string | null): Cause[] =>
  condition && id !== null ? [[topic, id]] : [];

const only =
  (topic: Topic): Reading =>
  ({ id }) => [[topic, id]];

const isUpdate = ({ type }: Pick<Logged, "type">) => type.includes(".update");

const ofPort: Reading = (entry, settings) => {
  const { id, network, owners, changed } = entry;
  const pairs = !isUpdate(entry) || changed?.includes("allowed_address_pairs") ? entry.pairs : [];
  return [
    ["port", id],
    ...when(owners.some(isRouterPort), "routerPort", id),
    ...when(owners.includes(Owner.metadata), "metadata", network),
    ...when(owners.includes(Owner.floatingIp), "floatingPort", id),
    ...when(settings.ovn_enable_distributed_floating_ip, "distributedPort", id),
    ...when(changed?.includes("security_groups"), "membership", id),
    ...pairs.map((address): Cause => ["pair", `${network} ${address}`]),
  ];
};

/** By the first word of the entry's type. */
const READINGS: Record<string, Reading> = {
  network: ({ id, changed }) => [
    ["network", id],
    ...when(changed?.includes("mtu"), "mtu", id),
    ...when(changed?.includes("dns_domain"), "dnsDomain", id),
    ...when(changed?.includes("qos_policy_id"), "networkQos", id),
  ],
  segment: (entry) => [
    ...when(true, "network", entry.network),
    ...when(!isUpdate(entry), "segments", entry.network),
  ],
  subnet: ({ type, id, changed }) => [
    ["subnet", id],
    ...when(isUpdate({ type }) && !changed, "onboarded", id),
    ...when(changed?.includes("enable_dhcp"), "dhcpSwitched", id),
    ...when(changed?.includes("gateway_ip"), "subnetGateway", id),
  ],
  subnetpool: ({ id, changed }) => when(changed?.includes("address_scope_id"), "pool", id),
  port: ofPort,
  router: ({ id, network, port }, settings) => [
    ["router", id],
    ...when(settings.ovn_enable_distributed_floating_ip, "distributedRouter", id),
    ...when(true, "interfaces", network),
    ...when(true, "port", port),
  ],
  floatingip: only("floatingIp"),
  // A change to a rule bumps its policy, or its group.
  policy: (entry) => when(isUpdate(entry) && !entry.changed, "qosPolicy", entry.id),
  security_group: only("group"),
  address_group: only("addressGroup"),
  log: ({ id, group }) => [["log", id], group === null ? ["wideLog", id] : ["group", group]],
  rackwire: ({ id, changed }) =>
    when(
      changed?.some((name) => name === "dns_domain" || Object.hasOwn(ovnSettings, name)),
      "everything",
      id,
    ),
};

export const FOLLOWED = Object.keys(READINGS);

export const causesOf = (entry: Logged, settings: Settings): Cause[] =>
  READINGS[entry.subject]?.(entry, settings) ?? [];

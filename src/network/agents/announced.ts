/** The agents that a chassis stands for, read from what its controller and its neighbours put in OVN. */
import type { Chassis } from "../../bridges/protocol/ovn.ts";
import { type Agent, CONTROLLER_AGENT, GATEWAY_AGENT } from "./store.ts";

export const OBSERVED = [
  "agent_type",
  "binary",
  "host",
  "alive",
  "configurations",
  "zones",
  "physical_networks",
  "departed",
  "hosts_external_ports",
  "switching",
] as const;

export type Announced = Pick<
  Agent,
  (typeof OBSERVED)[number] | "uuid" | "description" | "heartbeat_timestamp"
>;

/** The first that has announced itself counts: the newer agent does the older one's work. */
const COMPANIONS = [
  {
    agent_type: "OVN Neutron agent",
    binary: "neutron-ovn-agent",
    idKey: "neutron:ovn-neutron-agent-id",
    descriptionKey: "neutron:description-neutron-agent",
  },
  {
    agent_type: "OVN Metadata agent",
    binary: "neutron-ovn-metadata-agent",
    idKey: "neutron:ovn-metadata-id",
    descriptionKey: "neutron:description-metadata",
  },
];

export const listIn = (text: string | undefined, separator: string) => [
  ...new Set((text ?? "").split(separator).flatMap((item) => item.trim() || [])),
];

export const physicalNetworksIn = (mappings: string): string[] =>
  listIn(mappings, ",").flatMap((mapping) => /^(.+?)\s*:./.exec(mapping)?.[1] ?? []);

export function agentsOf({
  name,
  hostname,
  alive,
  heardAt,
  config,
  externalIds,
  agentsAlive,
}: Chassis): Announced[] {
  const options = listIn(config["ovn-cms-options"], ",");
  const option = (key: string) => options.find((each) => each.startsWith(`${key}=`))?.slice(key.length + 1);
  const mappings = config["ovn-bridge-mappings"] ?? "";
  const datapath = config["datapath-type"] ?? "";
  const card = option("card-serial-number");
  const controller: Announced = {
    uuid: name,
    agent_type: options.includes("enable-chassis-as-gw") ? GATEWAY_AGENT : CONTROLLER_AGENT,
    binary: "ovn-controller",
    host: hostname,
    description: externalIds["neutron:description"] ?? null,
    alive,
    heartbeat_timestamp: heardAt ?? 0,
    configurations: { chassis_name: name, "bridge-mappings": mappings },
    zones: listIn(option("availability-zones"), ":"),
    physical_networks: physicalNetworksIn(mappings),
    departed: false,
    hosts_external_ports: options.includes("enable-chassis-as-extport-host"),
    switching: {
      bridge: externalIds["neutron:ovn-bridge"] || "br-int",
      datapath,
      dpdk: datapath === "netdev" && listIn(config["iface-types"], ",").includes("dpdkvhostuser"),
      ...(card && { card }),
    },
  };
  const companion = COMPANIONS.find(({ idKey }) => externalIds[idKey]);
  if (!companion) return [controller];
  const { idKey, descriptionKey, ...kind } = companion;
  return [
    controller,
    {
      ...controller,
      ...kind,
      uuid: String(externalIds[idKey]),
      description: externalIds[descriptionKey] ?? null,
      alive: alive && agentsAlive[idKey] === true,
      hosts_external_ports: false,
    },
  ];
}

/** A network is a switch, with a localnet port for each segment on a physical network. */
import { sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import type { Settings } from "../../../settings/definition.ts";
import { type Network, networks } from "../../networks/store.ts";
import { type Segment, segments } from "../../segments/store.ts";
import {
  chassisGroupRows,
  chassisOfExternalPorts,
  chassisOfRouter,
  leadingRouter,
  networksBehind,
  type Priorities,
  routersOn,
} from "./chassis-group.ts";
import { factsOf, idsOf, type Kind, nested, themselves } from "./kind.ts";
import { neutronName, switchOf, texts, vlanTag } from "./names.ts";

const FIELDS = [
  "uuid",
  "revision",
  "name",
  "mtu",
  "external",
  "vlan_transparent",
  "qinq",
  "availability_zone_hints",
] as const;
const SEGMENT_FIELDS = ["uuid", "network_type", "physical_network", "segmentation_id"] as const;

const FDB_AGE_SECONDS = 300;

interface Facts extends Pick<Network, (typeof FIELDS)[number]> {
  segments: Pick<Segment, (typeof SEGMENT_FIELDS)[number]>[];
  router: string | null;
  routerChassis: Priorities;
  ownChassis: Priorities;
}

function switchRow(network: Facts, settings: Settings): WantedRow {
  const [first] = network.segments;
  return {
    table: "Logical_Switch",
    columns: {
      name: neutronName(network.uuid),
      external_ids: texts({
        "neutron:network_name": network.name,
        "neutron:mtu": network.mtu,
        "neutron:revision_number": network.revision,
        "neutron:availability_zone_hints": network.availability_zone_hints.join(),
        "neutron:provnet-network-type": network.segments.length > 1 ? "" : first?.network_type,
        "neutron:provnet-physical-network": first?.physical_network,
      }),
      other_config: texts({
        mcast_snoop: settings.ovn_igmp_snooping_enable,
        mcast_flood_unregistered: false,
        "vlan-passthru": network.vlan_transparent || network.qinq,
        fdb_age_threshold: first?.physical_network ? FDB_AGE_SECONDS : null,
        "broadcast-arps-to-all-routers": network.external || null,
      }),
    },
  };
}

const localnetPorts = (network: Facts): WantedRow[] =>
  network.segments
    .filter((segment) => segment.physical_network !== null)
    .map(({ uuid, physical_network, segmentation_id }) => ({
      table: "Logical_Switch_Port",
      columns: {
        name: `provnet-${uuid}`,
        type: "localnet",
        addresses: ["unknown"],
        ...vlanTag(segmentation_id),
        options: texts({
          network_name: physical_network,
          mcast_flood_reports: true,
          mcast_flood: false,
          localnet_learn_fdb: false,
          // So OVN spells 802.1ad.
          ethtype: network.qinq ? "802.11ad" : null,
        }),
        external_ids: texts({ "neutron:provnet-physical-network": physical_network }),
      },
      parent: { ...switchOf(network.uuid), column: "ports" },
    }));

const router = leadingRouter(sql`own.uuid`);

export const networkKind: Kind<Facts> = {
  name: "network",
  all: idsOf(networks.table),
  reachedBy: {
    network: themselves,
    interfaces: themselves,
    router: networksBehind,
    segments: (changed) => networksBehind(sql`(${routersOn(changed)})`),
  },
  facts: sql`select ${factsOf(networks, "own", FIELDS, {
    segments:
      nested(sql`select json_group_array(${factsOf(segments, "segment", SEGMENT_FIELDS)} order by segment.id)
      from ${segments.table} as segment where segment.network_id = own.uuid`),
    router,
    routerChassis: chassisOfRouter(router),
    ownChassis: chassisOfExternalPorts(sql`own.uuid`),
  })} from ${networks.table} as own where own.uuid = page.id`,
  wants: (network, settings) => ({
    rows: [
      switchRow(network, settings),
      ...localnetPorts(network),
      ...chassisGroupRows(
        neutronName(network.uuid),
        network.router ? network.routerChassis : network.ownChassis,
        texts({
          "neutron:availability_zone_hints": network.availability_zone_hints.join(),
          "neutron:network_id": network.uuid,
          "neutron:router_id": network.router,
        }),
      ),
    ],
  }),
};

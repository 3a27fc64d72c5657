/** Keeps the record of what a `neutron` node's switch ports carry, which is what the bridge's hook is given. */
import { type Plug, SWITCHES_FEATURE } from "../../bridges/protocol/switch-commands.ts";
import { invalid } from "../../errors.ts";
import { sameJson } from "../../json.ts";
import {
  machineSegments,
  markPlugs,
  plugsOfNode,
  readVifs,
  type SwitchPlug,
  stillExist,
  switchPlugs,
  type Vif,
} from "../../network/interface.ts";
import { bridgeOf } from "../conductors/placement.ts";
import type { Draft } from "../nodes/draft.ts";
import type { World } from "../nodes/world.ts";
import { agentPortsOf } from "./agent-networks.ts";
import { requireReachable } from "./binding.ts";
import { groupInformation, type Nic, nicOf, placementOf, readNics } from "./nics.ts";

export function requireSwitchControl({ node, bridges }: Pick<World, "node" | "bridges">): void {
  const bridge = bridgeOf(node, bridges);
  if (!bridge || bridge.features.includes(SWITCHES_FEATURE)) return;
  throw invalid(
    `The neutron network interface needs the physical switch to follow, and bridge ${bridge.name} has no switch ` +
      "hook. Set hook under [switches] in its config, or unmanaged = true if something else configures the switches.",
  );
}

export function plugOf(nic: Nic, { port, network, segments }: Vif, tag: number | null): Plug[] {
  const [segment] = machineSegments(placementOf(nic).profile, segments);
  const links = nic.members
    .map((member) => member.local_link_connection)
    .filter((link) => link.network_type !== "unmanaged" && Object.keys(link).length > 0);
  if (!segment || links.length === 0) return [];
  const { network_type, physical_network, segmentation_id } = segment;
  return [
    {
      port_id: port.uuid,
      network_id: network.uuid,
      mac_address: port.mac_address,
      mtu: network.mtu,
      network_type,
      physical_network,
      segmentation_id,
      tag,
      local_link_information: links,
      local_group_information: nic.group ? groupInformation(nic.group) : null,
    },
  ];
}

/** Whose ports the switch is to gain. `adopted`: the tenant's, which it has already and is not told of. */
export type Gaining = "agent" | "tenant" | "adopted";

/** The node's network ports that are bound to it. */
async function boundPorts(draft: Draft) {
  const { db } = draft.context;
  const held = [
    ...draft.ports.flatMap((port) =>
      agentPortsOf(port).map((id) => ({ id, nic: nicOf(port), tenant: false })),
    ),
    ...(await readNics(db, draft)).flatMap((nic) =>
      nic.row.vif ? { id: nic.row.vif, nic, tenant: true } : [],
    ),
  ];
  const vifs = await readVifs(
    db,
    held.map(({ id }) => id),
  );
  return held.flatMap((each) => {
    const vif = vifs.get(each.id);
    return vif?.port.host_id === draft.node.uuid ? { ...each, vif } : [];
  });
}

/** Marks what the switch must lose, and adds what it must gain. */
export async function planSwitch(draft: Draft, gaining: Gaining | undefined): Promise<void> {
  const bound = await boundPorts(draft);
  const gained = bound.filter(({ tenant }) => gaining && tenant === (gaining !== "agent"));
  const state = gaining === "adopted" ? "bound" : "binding";
  const wanted = gained.flatMap(({ id, nic, vif, tenant }) =>
    [{ ...vif, tag: null }, ...vif.subports].flatMap((each) => {
      requireReachable(draft.node, nic, each);
      return plugOf(nic, each, each.tag).map((plug) => ({ port_id: plug.port_id, vif: id, tenant, plug }));
    }),
  );
  const held = await draft.context.db.get(plugsOfNode(draft.node.uuid));
  const live = held.filter(({ state }) => state !== "unbinding");
  const stays = ({ vif, plug }: SwitchPlug) =>
    gained.some(({ id }) => id === vif)
      ? wanted.some((each) => sameJson(each.plug, plug))
      : bound.some(({ id }) => id === vif);
  const added = wanted
    .filter(({ plug }) => !live.some((each) => sameJson(each.plug, plug)))
    .map((each) =>
      switchPlugs.build({ ...each, state, uuid: crypto.randomUUID(), node_uuid: draft.node.uuid }),
    );
  draft.writes.push(
    stillExist(added.map(({ port_id }) => port_id)),
    markPlugs(
      live.filter((each) => !stays(each)),
      "unbinding",
    ),
    ...switchPlugs.insertAll(added),
  );
}

export const plugsIn = (rows: SwitchPlug[]): Plug[] => rows.flatMap(({ plug }) => plug ?? []);

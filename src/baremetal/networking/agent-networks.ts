/** The networks on which the agent runs, and the ports that are made on them for as long as it does. */
import * as v from "valibot";
import type { Database } from "../../db/database.ts";
import { invalid } from "../../errors.ts";
import { findNetworks, physicalNetworksOf } from "../../network/interface.ts";
import { readKeys } from "../drivers/driver-info.ts";
import type { Draft } from "../nodes/draft.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { Port } from "../ports/store.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { changePorts, recordPorts, requireReachable } from "./binding.ts";
import type { BootOptions } from "./boot-options.ts";
import { canCarry, demandsOn, movesSwitch, nicOf, placementOf } from "./nics.ts";

const KEYS = {
  provisioning: "provisioning_vif_port_id",
  cleaning: "cleaning_vif_port_id",
  rescuing: "rescuing_vif_port_id",
  servicing: "servicing_vif_port_id",
  inspection: "inspection_vif_port_id",
} satisfies Record<Purpose, string>;

export const agentPortsOf = ({ internal_info }: Port): string[] =>
  Object.values(KEYS)
    .map((key) => internal_info[key])
    .filter((id) => typeof id === "string");

export const isWithAgent = ({ ports }: World): boolean => ports.some((port) => agentPortsOf(port).length > 0);

export const isForInstance = (purpose: Purpose): boolean =>
  purpose !== "cleaning" && purpose !== "inspection";

/** A `flat` node has one network, so while it has an instance the agent runs on the instance's ports. */
export const runsOnVifs = (node: Node, purpose: Purpose): boolean =>
  !movesSwitch(node) && isForInstance(purpose);

export async function agentNetwork(db: Database, { node, settings }: World, purpose: Purpose) {
  const key = `${purpose}_network` as const;
  const ident =
    readKeys("driver_info", { [key]: v.optional(v.string()) }, node.driver_info)[key] ?? settings[key];
  if (!ident) throw invalid(`UUID or name of ${key} is not set. Give it in the settings, or in driver_info.`);
  const matches = await findNetworks(db, ident, node.owner);
  // An owner can edit `driver_info`, and must not reach another project's network through it.
  const isTrusted = node.owner === null || ident === settings[key];
  const [found, another] = matches.filter(({ isOpen }) => isTrusted || isOpen);
  if (another) throw invalid(`More than one ${key} was found for name ${ident}. Give its UUID.`);
  if (found) return found;
  const among = isTrusted ? "" : " among the networks that the node's owner has, or that are shared with it";
  throw invalid(`${key} with name or UUID ${ident} was not found${among}.`);
}

/** The network, and the NICs that get a port on it. */
export async function planJoining(db: Database, world: World, purpose: Purpose) {
  const { node, ports } = world;
  const found = await agentNetwork(db, world, purpose);
  const physical = physicalNetworksOf(found.segments);
  const able = ports.filter((port) => canCarry(node, port, physical));
  const booting = able.filter((port) => port.pxe_enabled);
  const needsPxe = node.boot_interface === "ipxe";
  const nics = (needsPxe || booting.length > 0 ? booting : able).map(nicOf);
  if (nics.length === 0) {
    throw invalid(
      `No port of node ${node.uuid} can join the ${purpose} network. ` +
        `A port must ${needsPxe ? "have pxe_enabled, and " : ""}${demandsOn(node, physical)}.`,
    );
  }
  for (const nic of nics) requireReachable(node, nic, found);
  return { network: found.network, nics };
}

export async function addAgentPorts(draft: Draft, purpose: Purpose, boot: BootOptions): Promise<void> {
  const { network, nics } = await planJoining(draft.context.db, draft, purpose);
  const placements = nics.map((nic) => ({ ...placementOf(nic), ...boot }));
  const made = await changePorts(draft.context, draft, (changes) => changes.create(network, placements));
  for (const [index, nic] of nics.entries()) recordPorts(draft, nic, { [KEYS[purpose]]: made[index]?.uuid });
}

/** Of any purpose, so that it also takes what earlier work could not. */
export async function removeAgentPorts(draft: Draft): Promise<void> {
  const holders = draft.ports.filter((port) => agentPortsOf(port).length > 0);
  if (holders.length === 0) return;
  await changePorts(draft.context, draft, (changes) => changes.remove(holders.flatMap(agentPortsOf)));
  const none = Object.fromEntries(Object.values(KEYS).map((key) => [key, undefined]));
  for (const port of holders) recordPorts(draft, nicOf(port), none);
}

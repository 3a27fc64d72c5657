/**
 * `noop` leaves the wiring to something else. `flat` binds ports on networks that the machine is always on.
 * `neutron` also moves the machine's switch ports from one network to the next.
 */
import { Database } from "../../db/database.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { readVifs } from "../../network/interface.ts";
import { implementationIn, type NetworkInterface, noArguments, offer } from "../drivers/contract.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { agentNetwork, isForInstance, planJoining, runsOnVifs } from "./agent-networks.ts";
import { movesSwitch, readNics, vifsOf } from "./nics.ts";
import type { NetworkStep } from "./steps.ts";
import { type Gaining, requireSwitchControl } from "./switches.ts";

const nothing = () => [];

export const switchSteps = (node: Node, gaining?: Gaining, attaching?: string): NetworkStep[] =>
  movesSwitch(node)
    ? [
        { name: "network-plan-switch", gaining },
        { name: "network-switch", attaching },
      ]
    : [];

async function validate(env: Env, world: World): Promise<void> {
  const { node, settings } = world;
  if (movesSwitch(node)) requireSwitchControl(world);
  if (node.deploy_interface === "fake") return;
  const db = new Database(env.DB);
  if (movesSwitch(node)) await agentNetwork(db, world, "provisioning");
  if (node.automated_clean ?? settings.automated_clean) await agentNetwork(db, world, "cleaning");
}

async function validateJoin(env: Env, world: World, purpose: Purpose): Promise<void> {
  const { node } = world;
  const db = new Database(env.DB);
  if (movesSwitch(node)) {
    requireSwitchControl(world);
    if (node.disable_power_off)
      throw invalid("A node with disable_power_off would keep running while the neutron interface moves it.");
  }
  if (!runsOnVifs(node, purpose)) await planJoining(db, world, purpose);
  if (!isForInstance(purpose)) return;

  const ids = vifsOf(await readNics(db, world));
  if (ids.length === 0 && (purpose === "provisioning" || runsOnVifs(node, purpose)))
    throw invalid(`Node ${node.uuid} has no VIF, which its network interface needs. Attach a Neutron port.`);
  const found = await readVifs(db, ids);
  const missing = ids.find((id) => !found.has(id));
  if (missing) throw invalid(`Neutron port ${missing} no longer exists. Detach the VIF from the node.`);
}

const managed: NetworkInterface = {
  validate,
  validateJoin,
  join: ({ node }, purpose) => [
    { name: "network-leave", purpose },
    // A VIF that was attached early has the MAC which the agent's port needs.
    ...(isForInstance(purpose) ? [] : [{ name: "network-unbind" } as const]),
    { name: "network-join", purpose },
    ...switchSteps(node, "agent"),
  ],
  leave: ({ node }, purpose) => [{ name: "network-leave", purpose }, ...switchSteps(node)],
  bindTenant: ({ node }) => [{ name: "network-bind" }, ...switchSteps(node, "tenant")],
  unbindTenant: ({ node }) => [{ name: "network-unbind" }, ...switchSteps(node)],
  releaseTenant: () => [{ name: "network-release" }],
};

export const networkInterfaces: Record<string, NetworkInterface> = {
  noop: { join: nothing, leave: nothing, bindTenant: nothing, unbindTenant: nothing, releaseTenant: nothing },
  flat: managed,
  neutron: {
    ...managed,
    offers: {
      // The switch catches up with a trunk's subports and a port's link. What has not changed is not touched.
      reattach_networking: offer(noArguments, {
        priorities: { service: 0 },
        plan: (_args, world) => managed.bindTenant(world),
      }),
    },
  },
};

/**
 * An adopted machine is on its tenant's networks already. Its switch is left alone, but the record learns what it
 * carries, so that undeploying takes that away.
 */
export const adoptNetworks = ({ node }: World): NetworkStep[] => [
  ...(node.network_interface === "noop" ? [] : [{ name: "network-bind" } as const]),
  ...(movesSwitch(node) ? [{ name: "network-plan-switch", gaining: "adopted" } as const] : []),
];

export const networkOf = (node: Node) => implementationIn(networkInterfaces, node, "network");

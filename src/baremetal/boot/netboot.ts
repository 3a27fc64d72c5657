/** What the bridge's boot server is told of a node. Each reader throws if the record lacks something. */
import type { CommandArgs } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { bridgeOf } from "../conductors/placement.ts";
import type { World } from "../nodes/world.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { volumeSystem } from "../volumes/booting.ts";
import { instanceHome } from "./instance.ts";
import { agentSystem, instanceSystem, requireBootFeature } from "./systems.ts";

function addressesOf({ node, ports, bridges }: World) {
  const macs = ports.filter((port) => port.pxe_enabled).map((port) => port.address);
  if (macs.length === 0) {
    throw invalid(
      `Node ${node.uuid} does not have any port associated with it that has pxe_enabled. Create one with its MAC address.`,
    );
  }
  const bridge = bridgeOf(node, bridges);
  if (bridge && !bridge.netboot) {
    throw invalid(
      `Bridge ${bridge.name} cannot boot machines from the network. Add [netboot] to its config.`,
    );
  }
  return { macs, dhcp: node.network_interface === "noop" ? undefined : false };
}

export async function netbootOf(
  env: Env,
  world: World,
  purpose?: Purpose,
): Promise<CommandArgs<"netboot.set">> {
  const addresses = addressesOf(world);
  const { type: _type, ...linux } = await agentSystem(env, world, purpose, false);
  return { ...addresses, ...linux, reportsStages: true };
}

export async function instanceNetbootOf(
  env: Env,
  world: World,
): Promise<CommandArgs<"netboot.set-instance">> {
  const addresses = addressesOf(world);
  requireBootFeature(world, "boot an instance from the network");
  const read = instanceHome(world.node) === "volumes" ? volumeSystem : instanceSystem;
  return { ...addresses, system: await read(env, world) };
}

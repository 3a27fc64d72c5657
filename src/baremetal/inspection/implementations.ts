import { INSPECTION_FEATURE } from "../../bridges/protocol/inspection.ts";
import { invalid } from "../../errors.ts";
import { bootOf } from "../boot/implementations.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { throughBmc } from "../drivers/bmc-access.ts";
import type { Implementation } from "../drivers/contract.ts";
import type { World } from "../nodes/world.ts";
import {
  bootAgent,
  leaveRamdisk,
  powerCycle,
  powerOff,
  resetInstead,
  validateAgentBoot,
  when,
} from "../provision/sequences.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { usesFastTrack } from "../ramdisk/session.ts";

interface InspectInterface extends Implementation {
  steps(world: World): NodeStep[];
}

/** How a machine gets into the agent when no port says which one it is. */
function withoutPorts({ node, ports, settings }: World): "ask-bmc" | "discover" | undefined {
  if (ports.length > 0) return undefined;
  if (node.management_interface?.endsWith("redfish")) return "ask-bmc";
  const takesAnyMachine = settings.auto_discovery && node.network_interface === "noop";
  return takesAnyMachine && node.boot_interface === "ipxe" ? "discover" : undefined;
}

function reachAgent(world: World): NodeStep[] {
  const way = withoutPorts(world);
  if (way !== "discover")
    return [...when(way === "ask-bmc", { name: "inspect-nics" }), ...bootAgent(world, "inspection")];
  return [
    ...powerCycle(world, bootOf(world.node).selectRamdisk(world, "inspection")),
    { name: "await-agent" },
  ];
}

const agent: InspectInterface = {
  async validate(env, world) {
    const bridge = bridgeOf(world.node, world.bridges);
    if (bridge && !bridge.features.includes(INSPECTION_FEATURE)) {
      throw invalid(
        `Bridge ${bridge.name} cannot pass on an inventory. Upgrade it, and check that its config has [netboot].`,
      );
    }
    if (!withoutPorts(world)) await validateAgentBoot(env, world, "inspection");
  },
  // The report comes last, since it may remove the ports and change the interfaces that the other steps use.
  steps: (world) => [
    ...reachAgent(world),
    ...when(!usesFastTrack(world), ...powerOff(world)),
    ...leaveRamdisk(world, "inspection"),
    ...when(!usesFastTrack(world), ...resetInstead(world)),
    { name: "inspect-report" },
  ],
};

const redfish: InspectInterface = {
  ...throughBmc,
  steps: () => [{ name: "inspect-redfish" }],
};

export const inspectInterfaces: Record<string, InspectInterface> = {
  agent,
  redfish,
  "idrac-redfish": redfish,
};

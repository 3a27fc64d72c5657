/** Where a node's instance boots from. */
import { plainInterface } from "../drivers/hardware-types.ts";
import { wantsSecureBoot } from "../drivers/instance-info.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { powerOff, when } from "../provision/power-sequences.ts";
import type { NodeStep } from "../provision/stored-work.ts";

export function instanceHome(node: Node): "disk" | "memory" | "volumes" {
  const { deploy_interface, storage_interface, instance_info } = node;
  // An adopted node may name no system, and then boots whatever its disk has.
  if (deploy_interface === "ramdisk")
    return instance_info.boot_iso || instance_info.kernel ? "memory" : "disk";
  const hasVolumes = deploy_interface === "direct" && storage_interface === "external";
  return hasVolumes && !instance_info.image_source ? "volumes" : "disk";
}

/** Secure boot is on only while the instance runs, since the agent is seldom signed. The change may start the machine. */
export const setSecureBoot = (world: World, enabled: boolean): NodeStep[] =>
  when(
    plainInterface(world.node.management_interface) === "redfish" &&
      wantsSecureBoot(world.node) &&
      (enabled || world.node.secure_boot !== false),
    { name: "secure-boot", enabled },
    ...powerOff(world),
  );

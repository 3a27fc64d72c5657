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

/** Secure boot is on only while the instance runs, since the agent is seldom signed. */
export function setSecureBoot(world: World, forInstance: boolean): NodeStep[] {
  const { node } = world;
  if (plainInterface(node.management_interface) !== "redfish") return [];
  const wanted = wantsSecureBoot(node);
  // The capability may have been changed or lost since secure boot was switched on for it.
  if (!wanted && node.driver_internal_info.instance_secure_boot !== true) return [];
  const enabled = forInstance && wanted;
  // A servicing that never left the instance must not stop it. A deployment does not trust the record.
  const isSo =
    forInstance && node.work?.kind === "service"
      ? node.secure_boot === true || !wanted
      : !enabled && node.secure_boot === false;
  // The change may start the machine.
  return when(
    !isSo,
    { name: "secure-boot", enabled, ...(enabled && { instance: true }) },
    ...powerOff(world),
  );
}

/** What a bridge still serves for a node that has changed its boot interface. */
import { plainInterface } from "../drivers/hardware-types.ts";
import type { World } from "../nodes/world.ts";
import { when } from "../provision/power-sequences.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { givenTo } from "./media-steps.ts";
import { hasInstanceScript } from "./steps.ts";

export function cleanUpLeftovers({ node }: World): NodeStep[] {
  const usesMedia = plainInterface(node.boot_interface)?.startsWith("redfish");
  // Under another driver nothing can eject, and trying would fail all work.
  const canEject = plainInterface(node.power_interface) === "redfish";
  return [
    ...when(!usesMedia && canEject && givenTo(node) !== undefined, { name: "media-detach", instance: true }),
    ...when(node.boot_interface !== "ipxe" && hasInstanceScript(node), { name: "netboot-clear" }),
  ];
}

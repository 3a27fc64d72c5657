import type { Env } from "../../env.ts";
import { managesBoot } from "../drivers/bmc-access.ts";
import { type BootInterface, implementationIn } from "../drivers/contract.ts";
import { requestedBootMode } from "../drivers/instance-info.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { netbootOf } from "./netboot.ts";

const NO_CALL =
  "The ramdisk never called back. Check that the machine boots from the network in the node's boot mode, " +
  "that a port has that NIC's MAC address, that DHCP reaches it, and that the ramdisk can reach the bridge; " +
  "the machine's console and the bridge's log show how far it got.";

const nothing = () => [];

async function validateNetboot(env: Env, world: World, purpose?: Purpose): Promise<void> {
  await netbootOf(env, world, purpose);
  requestedBootMode(world.node);
}

export const bootInterfaces: Record<string, BootInterface> = {
  fake: {
    prepareRamdisk: nothing,
    selectRamdisk: nothing,
    cleanUpRamdisk: nothing,
    prepareInstance: nothing,
    cleanUpInstance: nothing,
    adviceWhenSilent: () => "The fake boot interface boots nothing: start the agent some other way.",
  },
  ipxe: {
    validate: validateNetboot,
    validateRamdisk: validateNetboot,
    prepareRamdisk: (_world, purpose) => [{ name: "netboot-set", purpose }],
    selectRamdisk: ({ node }) =>
      managesBoot(node) ? [{ name: "boot-device", device: "pxe", persistent: false }] : [],
    cleanUpRamdisk: () => [{ name: "netboot-clear" }],
    prepareInstance: ({ node }) =>
      managesBoot(node) ? [{ name: "boot-device", device: "disk", persistent: true }] : [],
    cleanUpInstance: nothing,
    adviceWhenSilent: () => NO_CALL,
  },
};

export const bootOf = (node: Node) => implementationIn(bootInterfaces, node, "boot");

import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { managesBoot } from "../drivers/bmc-access.ts";
import { type BootInterface, implementationIn } from "../drivers/contract.ts";
import { bootModeOf, requestedBootMode } from "../drivers/instance-info.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { when } from "../provision/power-sequences.ts";
import type { NodeStep, Purpose } from "../provision/stored-work.ts";
import { instanceHome, setSecureBoot } from "./instance.ts";
import { instanceNetbootOf, netbootOf } from "./netboot.ts";
import { adviceByStage } from "./stages.ts";
import { agentSystem, instanceSystem, requireBootFeature } from "./systems.ts";

type Device = Extract<NodeStep, { name: "boot-device" }>["device"];

const nothing = () => [];

const bootFrom = ({ node }: World, device: Device, persistent: boolean) =>
  when(managesBoot(node), { name: "boot-device", device, persistent });

/** A running agent shows that secure boot is not in its way, and the change would restart it. */
const allowAgent = (world: World) => when(!world.node.agent, ...setSecureBoot(world, false));

const bootsWithoutAgent = ({ node }: World) =>
  node.deploy_interface === "ramdisk" || instanceHome(node) === "volumes";

const ipxe: BootInterface = {
  async validate(env, world) {
    await (bootsWithoutAgent(world) ? instanceNetbootOf(env, world) : netbootOf(env, world));
    requestedBootMode(world.node);
  },
  async validateRamdisk(env, world, purpose) {
    await netbootOf(env, world, purpose);
    requestedBootMode(world.node);
  },
  prepareRamdisk: (_world, purpose) => [{ name: "netboot-set", purpose }],
  selectRamdisk: (world) => [...allowAgent(world), ...bootFrom(world, "pxe", false)],
  cleanUpRamdisk: () => [{ name: "netboot-clear" }],
  prepareInstance: (world) => [
    ...setSecureBoot(world, true),
    ...(instanceHome(world.node) === "disk"
      ? bootFrom(world, "disk", true)
      : [{ name: "netboot-instance" } as const, ...bootFrom(world, "pxe", true)]),
  ],
  cleanUpInstance: (world) => setSecureBoot(world, false),
  adviceWhenSilent: (world) =>
    adviceByStage(
      world,
      "the machine boots from the network in the node's boot mode, that a port has that NIC's MAC address, " +
        "that DHCP reaches it, and that the ramdisk can reach the bridge; the machine's console and the bridge's log show how far it got",
    ),
};

/** The BMC is given an ISO: in a virtual drive, or as a URL for the firmware. */
function fromMedium(device: "cdrom" | "uefihttp", reader: string): BootInterface {
  async function check(env: Env, world: World, purpose: Purpose | undefined): Promise<void> {
    requireBootFeature(world, "serve boot media");
    await (purpose ? agentSystem(env, world, purpose, true) : instanceSystem(env, world));
    if (bootModeOf(world) !== "uefi" && device === "uefihttp")
      throw invalid("The redfish-https boot interface needs the boot mode uefi.");
  }
  return {
    validate(env, world) {
      if (instanceHome(world.node) === "volumes")
        throw invalid(
          "The node has no image_source, and booting from a volume needs the ipxe boot interface.",
        );
      return check(env, world, bootsWithoutAgent(world) ? undefined : "provisioning");
    },
    async validateRamdisk(env, world, purpose) {
      await check(env, world, purpose);
      if (world.ports.length === 0)
        throw invalid(
          `Node ${world.node.uuid} has no port, by whose MAC address the agent finds it. Create one, or inspect the node.`,
        );
    },
    prepareRamdisk: (_world, purpose) => [{ name: "cache-system", purpose }],
    selectRamdisk: (world, purpose) => [
      ...allowAgent(world),
      { name: "media-plan", purpose },
      ...bootFrom(world, device, false),
    ],
    cleanUpRamdisk: () => [{ name: "media-detach" }],
    prepareInstance: (world) => [
      ...setSecureBoot(world, true),
      ...(instanceHome(world.node) === "memory"
        ? [{ name: "media-plan" } as const, ...bootFrom(world, device, true)]
        : bootFrom(world, "disk", true)),
    ],
    cleanUpInstance: (world) => [
      ...when(world.node.disable_power_off, { name: "media-detach", instance: true }),
      ...setSecureBoot(world, false),
    ],
    adviceWhenSilent: (world) =>
      adviceByStage(
        world,
        `${reader} can reach the ISO's server, and that the ramdisk can reach the bridge; the machine's console shows how far it got`,
      ),
  };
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
  ipxe,
  "redfish-virtual-media": fromMedium("cdrom", "the BMC"),
  "redfish-https": fromMedium("uefihttp", "the firmware gets an address and"),
};

export const bootOf = (node: Node) => implementationIn(bootInterfaces, node, "boot");

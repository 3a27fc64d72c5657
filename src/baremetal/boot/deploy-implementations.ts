import { invalid } from "../../errors.ts";
import { type DeployInterface, implementationIn, noArguments, offer } from "../drivers/contract.ts";
import { bootModeOf, checkRootDeviceHints, readImage } from "../drivers/instance-info.ts";
import { networkOf } from "../networking/implementations.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { checkStoredConfigDrive } from "../provision/config-drive.ts";
import {
  bootAgent,
  finishAgent,
  powerOff,
  startAfresh,
  switchToInstance,
  validateAgentBoot,
} from "../provision/sequences.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { hasSoftwareRaid } from "../ramdisk/raid-interface.ts";

/** One of a deployment's own steps, under upstream's name and priority. */
const core = (priority: number, plan: (world: World) => NodeStep[]) =>
  offer(noArguments, {
    priorities: { deploy: priority },
    abortable: true,
    plan: (_args, world) => plan(world),
  });

function installBootLoader(world: World): NodeStep[] {
  if (bootModeOf(world) === "uefi") return [{ name: "install-bootloader" }];
  if (!hasSoftwareRaid(world.node)) return [];
  throw invalid(
    "software RAID boots only under UEFI, since the agent installs no BIOS boot loader. Check boot_mode.",
  );
}

export const deployInterfaces: Record<string, DeployInterface> = {
  fake: {
    usesAgent: false,
    offers: { deploy: core(100, (world) => networkOf(world.node).bindTenant(world)) },
  },
  direct: {
    usesAgent: true,
    async validate(env, world) {
      await validateAgentBoot(env, world, "provisioning");
      const instance = await reveal(env, world.node, "instance_info");
      readImage(instance);
      checkStoredConfigDrive(instance);
      checkRootDeviceHints(world.node);
    },
    // The image comes first, so that a wrong URL or checksum fails in seconds, not after a boot.
    prepare: () => [{ name: "cache-image" }],
    offers: {
      deploy: core(100, (world) => [
        ...bootAgent(world, "provisioning"),
        { name: "discover", kind: "deploy" },
      ]),
      write_image: { ...core(80, () => [{ name: "write-image" }]), inBand: true },
      prepare_instance_boot: { ...core(60, installBootLoader), inBand: true },
      tear_down_agent: core(40, (world) => [...finishAgent(world), ...powerOff(world)]),
      switch_to_tenant_network: core(30, (world) => switchToInstance(world, "provisioning")),
      boot_instance: core(20, startAfresh),
    },
  },
};

export const deployOf = (node: Node) => implementationIn(deployInterfaces, node, "deploy");

export const usesAgent = (node: Node): boolean => deployOf(node).usesAgent;

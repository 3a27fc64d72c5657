import { type DeployInterface, implementationIn } from "../drivers/contract.ts";
import { checkRootDeviceHints, readImage } from "../drivers/instance-info.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import { checkStoredConfigDrive } from "../provision/config-drive.ts";
import { validateAgentBoot } from "../provision/sequences.ts";

export const deployInterfaces: Record<string, DeployInterface> = {
  fake: { usesAgent: false },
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
  },
};

export const deployOf = (node: Node) => implementationIn(deployInterfaces, node, "deploy");

export const usesAgent = (node: Node): boolean => deployOf(node).usesAgent;

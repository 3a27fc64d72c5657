import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { type DeployInterface, implementationIn, noArguments, offer } from "../drivers/contract.ts";
import { bootModeOf, checkRootDeviceHints, requestedBootMode } from "../drivers/instance-info.ts";
import { networkOf } from "../networking/implementations.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { checkStoredConfigDrive, hasConfigDrive } from "../provision/config-drive.ts";
import {
  bootAgent,
  finishAgent,
  powerCycle,
  powerOff,
  startAfresh,
  switchToInstance,
  validateAgentBoot,
  when,
} from "../provision/sequences.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { hasSoftwareRaid } from "../ramdisk/raid-interface.ts";
import { bootOf } from "./implementations.ts";
import { instanceHome } from "./instance.ts";
import { diskImageOf, instanceSystem, requireBootFeature } from "./systems.ts";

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

/** Gives the unmasked `instance_info`. */
async function validateWithAgent(env: Env, world: World) {
  await validateAgentBoot(env, world, "provisioning");
  const instance = await reveal(env, world.node, "instance_info");
  checkStoredConfigDrive(instance);
  checkRootDeviceHints(world.node);
  return instance;
}

/** All that boots the agent and leaves it. What it does in between is up to other steps. */
const throughAgent = {
  deploy: core(100, (world) => [...bootAgent(world, "provisioning"), { name: "discover", kind: "deploy" }]),
  tear_down_agent: core(40, (world) => [...finishAgent(world), ...powerOff(world)]),
  switch_to_tenant_network: core(30, (world) => switchToInstance(world, "provisioning")),
  boot_instance: core(20, startAfresh),
};

function bootDiskless(world: World): NodeStep[] {
  const steps = powerCycle(world, switchToInstance(world, "provisioning"));
  // The new script replaces the old, which a machine that stays on still needs if the new one is refused.
  const replaces = steps.some(({ name }) => name === "netboot-instance");
  return steps.filter(({ name }) => !(replaces && name === "netboot-clear"));
}

/** Nothing is written: the machine boots its instance from elsewhere, every time. */
const diskless: DeployInterface = {
  usesAgent: true,
  deploysWithoutAgent: true,
  async validate(env, world) {
    const { node } = world;
    await bootOf(node).validate?.(env, world);
    if (node.deploy_interface === "ramdisk") await instanceSystem(env, world);
    requestedBootMode(node);
    const instance = await reveal(env, node, "instance_info");
    checkStoredConfigDrive(instance);
    // Nova sends one with every instance, and upstream drops it when it boots a volume.
    if (
      hasConfigDrive(node, instance) &&
      node.deploy_interface === "ramdisk" &&
      !node.boot_interface?.endsWith("virtual-media")
    )
      throw invalid("The ramdisk deploy interface can pass on a config drive only through virtual media.");
  },
  prepare: ({ node }) =>
    when(instanceHome(node) === "memory" && node.boot_interface !== "fake", { name: "cache-system" }),
  offers: { deploy: core(100, bootDiskless) },
};

export const deployInterfaces: Record<string, DeployInterface> = {
  fake: {
    usesAgent: false,
    offers: { deploy: core(100, (world) => networkOf(world.node).bindTenant(world)) },
  },
  direct: {
    usesAgent: true,
    validate: async (env, world) => diskImageOf(world, await validateWithAgent(env, world)),
    // The image comes first, so that a wrong URL or checksum fails in seconds, not after a boot.
    prepare: () => [{ name: "cache-image" }],
    offers: {
      ...throughAgent,
      write_image: { ...core(80, () => [{ name: "write-image" }]), inBand: true },
      prepare_instance_boot: { ...core(60, installBootLoader), inBand: true },
    },
  },
  "custom-agent": {
    usesAgent: true,
    async validate(env, world) {
      await validateWithAgent(env, world);
      requireBootFeature(world, "deploy through a custom agent");
    },
    offers: throughAgent,
  },
  ramdisk: diskless,
};

export const deployOf = (node: Node): DeployInterface =>
  instanceHome(node) === "volumes" ? diskless : implementationIn(deployInterfaces, node, "deploy");

export const usesAgent = (node: Node): boolean => deployOf(node).usesAgent;

/** Gathers the tables of implementations. One that is in none, such as `no-bios`, does nothing. */
import { biosInterfaces } from "../bios/implementations.ts";
import { deployInterfaces, deployOf } from "../boot/deploy-implementations.ts";
import { bootInterfaces, bootOf } from "../boot/implementations.ts";
import { instanceHome } from "../boot/instance.ts";
import { consoleBmcOf } from "../console/serial.ts";
import { firmwareInterfaces } from "../firmware/implementations.ts";
import { inspectInterfaces } from "../inspection/implementations.ts";
import { managementInterfaces } from "../management/implementations.ts";
import { networkInterfaces } from "../networking/implementations.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { validateAgentBoot } from "../provision/sequences.ts";
import type { NodeStep, StepKind } from "../provision/stored-work.ts";
import { raidInterfaces } from "../raid/implementations.ts";
import { agentRaid } from "../ramdisk/raid-interface.ts";
import { requireNewBridge } from "../ramdisk/session.ts";
import { vendorInterfaces } from "../vendor/implementations.ts";
import { throughBmc } from "./bmc-access.ts";
import type { Implementation } from "./contract.ts";
import { INTERFACE_NAMES, type Interface, plainInterface } from "./hardware-types.ts";

const agentRescue: Implementation = {
  validate(env, world) {
    requireNewBridge(world, "rescue a machine");
    return validateAgentBoot(env, world, "rescuing");
  },
};

const tables: Partial<Record<Interface, Record<string, Implementation>>> = {
  bios: biosInterfaces,
  boot: bootInterfaces,
  console: { "ipmitool-socat": { validate: (env, { node }) => consoleBmcOf(env, node) } },
  deploy: deployInterfaces,
  firmware: firmwareInterfaces,
  inspect: inspectInterfaces,
  management: managementInterfaces,
  network: networkInterfaces,
  power: { ipmitool: throughBmc, redfish: throughBmc },
  raid: { ...raidInterfaces, agent: agentRaid },
  rescue: { agent: agentRescue },
  storage: {
    external: {
      validate: (env, world) =>
        instanceHome(world.node) === "volumes" && bootOf(world.node).validate?.(env, world),
    },
  },
  vendor: vendorInterfaces,
};

export const implementationOf = (node: Node, name: Interface): Implementation =>
  name === "deploy" ? deployOf(node) : (tables[name]?.[plainInterface(node[`${name}_interface`])] ?? {});

export const refreshRecord = (world: World): NodeStep[] =>
  INTERFACE_NAMES.flatMap((name) => implementationOf(world.node, name).refresh?.(world) ?? []);

/** Whether some kind of hardware has the step, which is named as in `bios.factory_reset`. */
export const isOfferedAnywhere = (title: string, kind: StepKind): boolean =>
  Object.entries(tables).some(([name, table]) =>
    Object.values(table).some(({ offers = {} }) =>
      Object.entries(offers).some(([step, offer]) => `${name}.${step}` === title && kind in offer.priorities),
    ),
  );

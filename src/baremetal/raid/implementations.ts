import * as v from "valibot";
import { boolean } from "../conventions/scalars.ts";
import { throughBmc } from "../drivers/bmc-access.ts";
import { type Implementation, noArguments, offer } from "../drivers/contract.ts";
import type { NodeStep, StepKind } from "../provision/stored-work.ts";
import { raidConfig } from "./config-schema.ts";

/** Some controllers show only while the machine is on, and a restart must not land in an old tenant's system. */
const prefersRamdisk: StepKind[] = ["clean", "service"];

const choices = (nonroot: boolean) => ({
  create_root_volume: v.optional(boolean, true),
  create_nonroot_volumes: v.optional(boolean, nonroot),
  delete_existing: v.optional(boolean, false),
});

const planFor = (args: Record<keyof ReturnType<typeof choices>, boolean>): NodeStep => ({
  name: "raid-plan",
  createRoot: args.create_root_volume,
  createOthers: args.create_nonroot_volumes,
  deleteExisting: args.delete_existing,
});

export const raidInterfaces: Record<string, Implementation> = {
  redfish: {
    ...throughBmc,
    offers: {
      create_configuration: offer(v.strictObject(choices(true)), {
        priorities: { clean: 0, service: 0 },
        prefersRamdisk,
        plan: (args) => [planFor(args)],
      }),
      delete_configuration: offer(noArguments, {
        priorities: { clean: 0, deploy: 0, service: 0 },
        prefersRamdisk,
        plan: () => [{ name: "raid-plan", deleteExisting: true, createRoot: false, createOthers: false }],
      }),
      // Upstream's Redfish driver, unlike its others, makes only the root volume here unless told otherwise.
      apply_configuration: offer(v.strictObject({ raid_config: raidConfig, ...choices(false) }), {
        priorities: { deploy: 0, service: 0 },
        prefersRamdisk,
        plan: (args) => [{ name: "raid-target", config: args.raid_config }, planFor(args)],
      }),
    },
  },
};

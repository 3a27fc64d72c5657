/** The `agent` RAID interface: software RAID, or whatever the ramdisk's hardware manager builds. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { boolean } from "../conventions/scalars.ts";
import { type Implementation, noArguments, offer } from "../drivers/contract.ts";
import type { Node } from "../nodes/store.ts";
import type { StepKind } from "../provision/stored-work.ts";
import { raidConfig } from "../raid/config-schema.ts";

const volumes = v.strictObject({
  create_root_volume: v.optional(boolean, true),
  create_nonroot_volumes: v.optional(boolean, true),
});
export type Volumes = v.InferOutput<typeof volumes>;

/** A stored format: add to it, but change nothing in it. */
export type AgentRaidStep = { name: "agent-raid"; kind: StepKind } & (
  | { step: "create_configuration"; volumes: Volumes }
  | { step: "delete_configuration" | "apply_configuration" }
);

export const appliedRaid = v.strictObject({
  raid_config: raidConfig,
  delete_existing: v.optional(boolean, true),
});

/** The part of the node's target that is to be built. */
export function targetOf({ target_raid_config: target }: Node, wanted: Volumes): JsonObject {
  if (Object.keys(target).length === 0)
    throw invalid("The node has no target RAID configuration. Set target_raid_config.");
  const logical_disks = parseInput(raidConfig, target, "RAID config").logical_disks.filter((disk) =>
    disk.is_root_volume ? wanted.create_root_volume : wanted.create_nonroot_volumes,
  );
  if (logical_disks.length === 0)
    throw invalid("The target RAID configuration is empty without the volumes that are skipped.");
  return { logical_disks };
}

export const hasSoftwareRaid = ({ raid_config: { logical_disks } }: Node): boolean =>
  Array.isArray(logical_disks) &&
  logical_disks.some((disk) => isJsonObject(disk) && disk.controller === "software");

const inBand = { needsRamdisk: true, inBand: true };

export const agentRaid: Implementation = {
  offers: {
    create_configuration: offer(volumes, {
      ...inBand,
      priorities: { clean: 0, service: 0 },
      abortable: true,
      plan(wanted, { node }, kind) {
        targetOf(node, wanted);
        return [{ name: "agent-raid", kind, step: "create_configuration", volumes: wanted }];
      },
    }),
    delete_configuration: offer(noArguments, {
      ...inBand,
      priorities: { clean: 0, service: 0 },
      abortable: true,
      plan: (_args, _world, kind) => [{ name: "agent-raid", kind, step: "delete_configuration" }],
    }),
    apply_configuration: offer(appliedRaid, {
      ...inBand,
      priorities: { deploy: 0, service: 0 },
      plan: (_args, _world, kind) => [{ name: "agent-raid", kind, step: "apply_configuration" }],
    }),
  },
};

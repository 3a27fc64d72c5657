/** A node's storage units: its folders, volume groups and physical volumes. */
import { and, eq, or } from "drizzle-orm";
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { type DiskTemplate, STORAGE_TYPES, type StorageType } from "../../bridges/protocol/disks.ts";
import type { Cluster } from "../config/store.ts";
import { OpError, wrongInput, wrongState } from "../conventions/errors.ts";
import { dictionary, flag, maybe, namesNode, nonEmpty } from "../conventions/scalars.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import { instances } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { defineStep } from "../jobs/step.ts";
import { findNode } from "../nodes/finding.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { faultyIndexes, lookAtDisks } from "./health.ts";

const anyStorageType = v.picklist([...STORAGE_TYPES, "blockdev", "diskless", "ext", "gluster", "rados"]);
const FIELDS = ["node", "type", "name", "size", "used", "free", "allocatable"] as const;

const STORAGE_OF: Record<DiskTemplate, string> = {
  diskless: "diskless",
  file: "file",
  sharedfile: "sharedfile",
  plain: "lvm-vg",
  drbd: "lvm-vg",
};

function requireEnabled({ params }: Cluster, given: string): void {
  const type = given === "lvm-pv" ? "lvm-vg" : given;
  const enabled = params.enabled_disk_templates;
  if (enabled.some((template) => STORAGE_OF[template] === type)) return;
  throw wrongInput(
    `No disk template of storage type '${type}' is enabled in this cluster. Enabled disk templates are: ${enabled}`,
  );
}

async function unitsOn(context: PlanContext, node: Node, type: StorageType, name: string | undefined) {
  const { file_storage_dir: file, shared_file_storage_dir: sharedfile } = context.cluster.params;
  const folders: Partial<Record<StorageType, string>> = { file, sharedfile };
  try {
    const { units } = await context.ask(node.uuid, "storage.list", { type, name: name ?? folders[type] });
    return units.toSorted((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  } catch (error) {
    if (!(error instanceof OpError)) throw error;
    context.log(` - WARNING: Can't get storage data from node ${node.name}: ${error.message}`);
    return [];
  }
}

export const queryStorage = defineOpcode({
  id: "OP_NODE_QUERY_STORAGE",
  params: {
    output_fields: v.array(nonEmpty),
    storage_type: maybe(anyStorageType),
    nodes: v.optional(v.array(nonEmpty), []),
    name: maybe(nonEmpty),
  },
  async plan(context, params) {
    const { cluster } = context;
    const fields = params.output_fields.flatMap((given) => FIELDS.filter((field) => field === given));
    const unknown = params.output_fields.filter((given) => !fields.some((field) => field === given));
    if (unknown.length > 0) throw wrongInput(`Unknown output fields selected: ${unknown}`);
    const wanted =
      params.nodes.length > 0
        ? await Promise.all(params.nodes.map((name) => findNode(context, name)))
        : await context.db.get(nodes.all());
    const type = params.storage_type ?? STORAGE_OF[cluster.params.enabled_disk_templates[0] ?? "diskless"];
    requireEnabled(cluster, type);
    if (!v.is(v.picklist(STORAGE_TYPES), type))
      throw wrongInput(
        `Storage reporting for storage type '${type}' is not supported. Use one of ${STORAGE_TYPES.join(", ")}`,
      );
    const result = [];
    for (const node of wanted.filter(({ offline }) => !offline)) {
      const units = await unitsOn(context, node, type, params.name);
      result.push(...units.map((unit) => fields.map((field) => ({ ...unit, node: node.name, type })[field])));
    }
    return { result };
  },
});

export const allowAllocation = defineStep<{ node: string; physicalVolume: string; allocatable: boolean }>({
  name: "storage.allow",
  run: (context, { node, ...args }) => context.command(node, "storage.allow", args),
});

export const modifyStorage = defineOpcode({
  id: "OP_NODE_MODIFY_STORAGE",
  about: "node_name",
  params: { ...namesNode, storage_type: anyStorageType, name: nonEmpty, changes: dictionary },
  async plan(context, { node_name, storage_type, name, changes: { allocatable, ...others } }) {
    const { uuid: node } = await findNode(context, node_name);
    if (storage_type !== "lvm-pv")
      throw wrongInput(`Storage units of type '${storage_type}' can not be modified`);
    if (Object.keys(others).length > 0)
      throw wrongInput(
        `The following fields can not be modified for storage units of type 'lvm-pv': ${Object.keys(others)}`,
      );
    requireEnabled(context.cluster, storage_type);
    await requireReachable(context, node);
    if (allocatable === undefined) return {};
    return { steps: [allowAllocation({ node, physicalVolume: name, allocatable: Boolean(allocatable) })] };
  },
});

export const repairGroup = defineStep<{ node: string; vg: string }>({
  name: "storage.repair",
  run: (context, { node, vg }) => context.command(node, "storage.repair", { vg }),
});

/** A repair drops damaged volumes, so the other side of each mirror must be sound. */
async function faultsElsewhere(context: PlanContext, node: string): Promise<string[]> {
  const { primary_node, secondary_node, disk_template, disks_active } = instances.table;
  const here = or(eq(primary_node, node), eq(secondary_node, node));
  const faults = [];
  for (const each of await context.db.get(
    instances.all(and(here, eq(disk_template, "drbd"), eq(disks_active, 1))),
  )) {
    const { node: other } = await lineTo(
      context,
      (each.primary_node === node && each.secondary_node) || each.primary_node,
    );
    if (other.offline || faultyIndexes(await lookAtDisks(context, each.disks, other.uuid)).length > 0)
      faults.push(`Instance '${each.name}' has faulty disks on node '${other.name}'`);
  }
  return faults;
}

export const repairStorage = defineOpcode({
  id: "OP_REPAIR_NODE_STORAGE",
  about: "node_name",
  params: { ...namesNode, storage_type: anyStorageType, name: nonEmpty, ignore_consistency: flag(false) },
  async plan(context, { node_name, storage_type, name, ignore_consistency }) {
    const node = await findNode(context, node_name);
    if (storage_type !== "lvm-vg")
      throw wrongInput(`Storage units of type '${storage_type}' can not be repaired`);
    requireEnabled(context.cluster, storage_type);
    if (!v.is(lvmName, name)) throw wrongInput(`Invalid volume group name '${name}'`);
    await requireReachable(context, node.uuid);
    for (const fault of await faultsElsewhere(context, node.uuid)) {
      if (!ignore_consistency) throw wrongState(fault);
      context.log(` - WARNING: ${fault}`);
    }
    context.log(`Repairing storage unit '${name}' on ${node.name} ...`);
    return { steps: [repairGroup({ node: node.uuid, vg: name })] };
  },
});

/** What disks take of their nodes' pools. Sizes are in MiB. */
import { type DiskTemplate, DRBD_META_SIZE, isWithin, type Pool } from "../../bridges/protocol/disks.ts";
import type { Cluster } from "../config/store.ts";
import type { Instance } from "../instances/store.ts";
import { type Disk, type DiskVolume, parentFolder } from "./disk-schema.ts";
import { type DiskRequest, type DiskSpec, diskSpec } from "./request.ts";

export interface DiskNeed {
  pool: Pick<Pool, "type" | "name">;
  size: number;
}

/** A folder's disks are in the pool that is that folder, or one above it. */
export const isInPool = (pool: Pick<Pool, "type" | "name">, need: DiskNeed): boolean =>
  pool.type === need.pool.type && isWithin(pool.name, need.pool.name);

function summed(needs: DiskNeed[]): DiskNeed[] {
  const sums = new Map<string, DiskNeed>();
  for (const { pool, size } of needs) {
    const key = `${pool.type} ${pool.name}`;
    sums.set(key, { pool, size: size + (sums.get(key)?.size ?? 0) });
  }
  return [...sums.values()];
}

const inGroup = (name: string, size: number): DiskNeed => ({ pool: { type: "lvm-vg", name }, size });

/** What each node of a new instance must have free. Shared storage is no node's, and is not counted. */
export function diskNeeds({ params }: Cluster, template: DiskTemplate, requests: DiskRequest[]): DiskNeed[] {
  const needsOf = ({ size, vg = params.volume_group_name ?? "", metavg }: DiskSpec): DiskNeed[] => {
    if (template === "file") return [{ pool: { type: template, name: params.file_storage_dir }, size }];
    if (template === "plain") return [inGroup(vg, size)];
    const metaGroup = metavg ?? String(params.diskparams.drbd?.metavg || vg);
    return template === "drbd" ? [inGroup(vg, size), inGroup(metaGroup, DRBD_META_SIZE)] : [];
  };
  return summed(requests.map(diskSpec).flatMap(needsOf));
}

function volumeNeeds(volume: DiskVolume, size: number, node: string): DiskNeed[] {
  if (volume.type === "plain") return [inGroup(volume.vg, size)];
  if (volume.type !== "drbd") {
    const name = parentFolder(volume);
    return volume.type === "file" ? [{ pool: { type: "file", name }, size }] : [];
  }
  const replica = volume.replicas.find((each) => each.node === node) ?? volume.replicas[0];
  return replica ? [inGroup(replica.data.vg, size), inGroup(replica.meta.vg, DRBD_META_SIZE)] : [];
}

/** What these disks take on a node that has them, or would take on one that is to get them. */
export const needsOfDisks = (disks: Disk[], node = ""): DiskNeed[] =>
  summed(disks.flatMap(({ volume, size }) => volumeNeeds(volume, size, node)));

type Placed = Pick<Instance, "disks" | "primary_node" | "secondary_node" | "target_node">;

/** What the instance holds on one node, with what a running job is making there. */
export function heldOn(
  { disks, primary_node, secondary_node, target_node }: Placed,
  node: string,
): DiskNeed[] {
  if (![primary_node, secondary_node, target_node].includes(node)) return [];
  return needsOfDisks(
    disks.map((disk) => ({ ...disk, volume: disk.next ?? disk.volume })),
    node,
  );
}

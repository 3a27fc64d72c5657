/** The `disks` of an instance's info, in upstream's shape. */
import { type Device, type DiskState, DRBD_META_SIZE } from "../../bridges/protocol/disks.ts";
import { lineTo } from "../hosts/calling.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Disk, type Mirror, replicaOn } from "./disk-schema.ts";
import { LOCAL_DISK, localDiskStatus, lookAtDisks } from "./health.ts";

const DRBD_MAJOR = 147;

/** One disk on one node. */
interface Side {
  node: string;
  name: string;
  state: DiskState | undefined;
}

function deviceStatus(device: Device | null | undefined) {
  if (!device) return null;
  const local = device.faulty ? LOCAL_DISK.faulty : LOCAL_DISK.okay;
  return [device.path, device.major, device.minor, null, null, device.faulty, local];
}

function mirrorStatus(volume: Mirror, { node, state }: Side) {
  const mirror = state?.mirror;
  if (!mirror) return null;
  const { minor } = replicaOn(volume, node);
  const degraded = mirror.connection !== "Connected" || mirror.disk !== "UpToDate";
  return [
    `/dev/drbd${minor}`,
    DRBD_MAJOR,
    minor,
    mirror.percent,
    mirror.secondsLeft,
    degraded,
    localDiskStatus(mirror),
  ];
}

const BARE = { drbd_info: null, sstatus: null, children: [] };

function mirrorInfo(disk: Disk, volume: Mirror, primary: Side, secondary: Side) {
  const [own, other] = [replicaOn(volume, primary.node), replicaOn(volume, secondary.node)];
  const child = (part: "data" | "meta", size: number) => ({
    ...BARE,
    iv_name: null,
    dev_type: "plain",
    logical_id: [own[part].vg, own[part].name],
    pstatus: deviceStatus(primary.state?.[part]),
    sstatus: deviceStatus(secondary.state?.[part]),
    mode: null,
    size,
    spindles: null,
    name: null,
    uuid: null,
  });
  return {
    logical_id: [primary.node, secondary.node, volume.port, own.minor, other.minor, null],
    drbd_info: {
      primary_node: primary.name,
      primary_minor: own.minor,
      secondary_node: secondary.name,
      secondary_minor: other.minor,
      port: volume.port,
    },
    pstatus: mirrorStatus(volume, primary),
    sstatus: mirrorStatus(volume, secondary),
    children: [child("data", disk.size), child("meta", DRBD_META_SIZE)],
  };
}

function volumeInfo(disk: Disk, primary: Side, secondary: Side | undefined) {
  const { volume } = disk;
  if (volume.type === "drbd") return mirrorInfo(disk, volume, primary, secondary ?? primary);
  const logical_id =
    volume.type === "plain" ? [volume.vg, volume.name] : [volume.driver ?? "loop", volume.path];
  return { ...BARE, logical_id, pstatus: deviceStatus(primary.state?.data) };
}

/** With `isStatic`, and for an offline node, no host is asked and the statuses are null. */
export async function diskInfo(context: PlanContext, instance: Instance, isStatic: boolean) {
  const { disks, primary_node, secondary_node } = instance;
  if (disks.length === 0) return [];
  const look = async (node: string) => {
    const { name, offline } = (await lineTo(context, node)).node;
    const states = isStatic || offline || instance.forthcoming ? [] : await lookAtDisks(context, disks, node);
    return (index: number): Side => ({ node, name, state: states[index] });
  };
  const primary = await look(primary_node);
  const secondary = secondary_node ? await look(secondary_node) : undefined;
  return disks.map((disk, index) => ({
    iv_name: `disk/${index}`,
    dev_type: disk.volume.type,
    ...volumeInfo(disk, primary(index), secondary?.(index)),
    mode: disk.mode,
    size: disk.size,
    spindles: disk.spindles,
    name: disk.name,
    uuid: disk.uuid,
  }));
}

/** A disk, as its instance's row stores it. Steps store it too. */
import type { FileVolume, GuestDisk, LogicalVolume } from "../../bridges/protocol/disks.ts";
import { execFailed } from "../conventions/errors.ts";

/** One node's side of a mirrored disk. */
export interface Replica {
  node: string;
  minor: number;
  data: LogicalVolume;
  meta: LogicalVolume;
}

export interface Mirror {
  type: "drbd";
  port: number;
  /** In no order: the instance says which node is the primary. */
  replicas: Replica[];
}

export type DiskVolume = (FileVolume & { driver?: string }) | ({ type: "plain" } & LogicalVolume) | Mirror;

export interface Disk {
  uuid: string;
  name: string | null;
  /** In MiB. */
  size: number;
  mode: "rw" | "ro";
  spindles: number | null;
  volume: DiskVolume;
  /** While a job replaces the volume, the one that is not in `volume`. Its port and minors are held too. */
  next?: DiskVolume;
}

/** The folder that holds its instance's folder. */
export const parentFolder = ({ path }: FileVolume): string => path.split("/").slice(0, -2).join("/");

export const minorsOn = (node: string) => `minor/${node}`;

export function diskClaims({ volume, next }: Disk): [pool: string, value: string][] {
  const mirrors = [volume, next].filter((each) => each?.type === "drbd");
  const all = mirrors.flatMap(({ port, replicas }): [string, string][] => [
    ["port", String(port)],
    ...replicas.map(({ node, minor }): [string, string] => [minorsOn(node), String(minor)]),
  ]);
  return [...new Map(all.map((claim) => [String(claim), claim])).values()];
}

export function replicaOn({ replicas }: Mirror, node: string): Replica {
  const replica = replicas.find((each) => each.node === node);
  if (replica) return replica;
  throw execFailed(`The disk has no mirror on node ${node}`);
}

/** The disk, as the host of `node` needs to know it. */
export function diskOn({ uuid, size, mode, volume }: Disk, node: string): GuestDisk {
  const common = { uuid, size, readOnly: mode === "ro" };
  if (volume.type !== "drbd") return { ...common, volume };
  const { minor, data, meta } = replicaOn(volume, node);
  return { ...common, volume: { type: "drbd", minor, data, meta } };
}

export const disksOn = (disks: Disk[], node: string): GuestDisk[] => disks.map((disk) => diskOn(disk, node));

export const areMirrored = (disks: Disk[]): boolean => disks.some(({ volume }) => volume.type === "drbd");

/** A disk, as its instance's row stores it. */
import type { Volume } from "../../bridges/protocol/disks.ts";

export interface Disk {
  uuid: string;
  name: string | null;
  /** In MiB. */
  size: number;
  mode: "rw" | "ro";
  spindles: number | null;
  volume: Volume;
}

export const diskClaims = (_disk: Disk): [pool: string, value: string][] => [];

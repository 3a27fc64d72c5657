import type { GuestDisk } from "../../../src/bridges/protocol/disks.ts";
import type { Guest, Sighting } from "../../../src/bridges/protocol/guests.ts";

export type Presence = Omit<Sighting, "at">;

/** Guests outlive the bridge, so a driver finds them anew. Every method is safe to repeat. */
export interface HypervisorDriver {
  list(): Promise<Presence[]>;
  start(guest: Guest, paused: boolean, signal: AbortSignal): Promise<void>;
  /** Resolves once the guest is gone. */
  stop(uuid: string, timeoutSeconds: number, signal: AbortSignal): Promise<void>;
  /** Tells the guest, if it runs here, that the disk has grown to its size. */
  resizeDisk?(uuid: string, disk: GuestDisk): Promise<void>;
  /** Lets go of the guests, and leaves them running. */
  close(): Promise<void>;
}

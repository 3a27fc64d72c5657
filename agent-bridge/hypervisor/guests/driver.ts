import type { Duplex } from "node:stream";
import type { GuestDisk } from "../../../src/bridges/protocol/disks.ts";
import type {
  ConsoleKind,
  Guest,
  GuestDevice,
  Runtime,
  Sighting,
} from "../../../src/bridges/protocol/guests.ts";

export type Presence = Omit<Sighting, "at">;

/** Guests outlive the bridge, so a driver finds them anew. Every method is safe to repeat. */
export interface HypervisorDriver {
  list(): Promise<Presence[]>;
  /** Refuses a guest that could not start here, whatever its disks. */
  check?(guest: Guest): Promise<void>;
  start(guest: Guest, paused: boolean, signal: AbortSignal): Promise<void>;
  /** Resolves once the guest is gone. */
  stop(uuid: string, timeoutSeconds: number, signal: AbortSignal): Promise<void>;
  /** Stops it, and starts it again as it ran. */
  restart(uuid: string, timeoutSeconds: number, signal: AbortSignal): Promise<void>;
  /** Ends it at once, unless it began after that time. */
  evict(uuid: string, seenAt: number, signal: AbortSignal): Promise<void>;
  runtime(uuid: string): Runtime | undefined;
  /** Refuses a guest here that no other host could be built to match. */
  requireMovable?(uuid: string): void;
  /** Starts a migration's target, paused. `guest` gives this host's side of the disks, and the seed. */
  receive(runtime: Runtime, guest: Guest, signal: AbortSignal): Promise<void>;
  pause(uuid: string): Promise<void>;
  resume(uuid: string): Promise<void>;
  balloon(uuid: string, memory: number, signal: AbortSignal): Promise<void>;
  plug?(uuid: string, device: GuestDevice, signal: AbortSignal): Promise<void>;
  unplug?(uuid: string, device: string, signal: AbortSignal): Promise<void>;
  openConsole?(uuid: string, kind: ConsoleKind, signal: AbortSignal): Promise<Duplex>;
  /** Tells the guest, if it runs here, that the disk has grown to its size. */
  resizeDisk?(uuid: string, disk: GuestDisk): Promise<void>;
  /** Lets go of the guests, and leaves them running. */
  close(): Promise<void>;
}

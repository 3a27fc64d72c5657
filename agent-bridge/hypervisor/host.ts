/** One host, as each of the role's parts sees it. */
import type { Hypervisor, Sighting } from "../../src/bridges/protocol/guests.ts";
import type { AllowList } from "../allow-list.ts";
import type { Log } from "../log.ts";
import type { HostConfig } from "./config.ts";
import type { HypervisorDriver } from "./guests/driver.ts";

export interface HostBasics {
  config: HostConfig;
  /** Its own folder under the bridge's `state_dir`. */
  directory: string;
  allow: AllowList;
  log: Log;
}

export interface Host extends HostBasics {
  drivers: Map<Hypervisor, HypervisorDriver>;
  /** Each reading is later than the one before. */
  now(): number;
  /** Its first reading. */
  startedAt: number;
  guests(): Promise<Sighting[]>;
  /** For a command's result. */
  look(uuid: string): Promise<Sighting>;
  /** When `look` was last called. */
  lookedAt(): number;
}

/** Refuses a name that is not one of the bridge's hosts. */
export type HostOf = (name: string) => Host;

/** What the bridge's parts tell its metrics. They know nothing of Prometheus. */
import type { FailureKind } from "../../src/bridges/protocol/tunnel.ts";
import type { OnBmcRequest } from "../bmc/requests.ts";
import type { CacheFigures } from "../images/cache.ts";
import type { Status } from "../ovn/status.ts";

export interface Meter {
  /** `down` is told at the end of each attempt, whether or not it had connected. */
  tunnel(state: "up" | "down"): void;
  command(name: string, outcome: "done" | "cancelled" | FailureKind, seconds: number): void;
  bmcRequest: OnBmcRequest;
  powerSync(nodes: number, seconds: number): void;
  /** These two are read at each scrape. */
  watchCache(name: "netboot" | "hypervisor", cache: { figures: CacheFigures }): void;
  watchOvn(ovn: { status(): Status }): void;
}

const ignore = () => {};

export const NO_METER: Meter = {
  tunnel: ignore,
  command: ignore,
  bmcRequest: ignore,
  powerSync: ignore,
  watchCache: ignore,
  watchOvn: ignore,
};

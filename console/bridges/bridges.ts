import { useGet, useList } from "../api/queries.ts";
import type { Tone } from "../parts/status-badge.tsx";

export const BRIDGES = "/rackwire/v1/bridges";

export interface Bridge {
  name: string;
  conductor_group: string;
  connected: boolean;
  disconnected_at: string | null;
  software: string | null;
  hardware_types: string[];
}

export const useBridges = (enabled = true) =>
  useList<Bridge>(BRIDGES, "bridges", { live: ["rackwire.bridge.*"], enabled });

export function standingOf({ connected, software }: Bridge): [Tone, string] {
  if (connected) return ["good", "Connected"];
  return software ? ["bad", "Away"] : ["warning", "Never connected"];
}

export interface OvnStatus {
  attached: boolean;
  state: string;
  problem: string | null;
  database: string | null;
  bridge: string | null;
  lag: { seconds: number } | null;
  pending_changes: number | null;
  warnings: string[];
  repairs: number | null;
  last_repairs: { at: string; action: string; table: string; key: string }[];
}

/** Lag and repairs are the bridge's own figures, which change with no event. */
export const useOvn = (enabled = true) =>
  useGet<OvnStatus>("/rackwire/v1/ovn", {
    live: ["rackwire.ovn.*", "rackwire.bridge.*"],
    refetchInterval: 15_000,
    enabled,
  });

export function ovnTone({ state }: OvnStatus): Tone {
  if (state === "writing") return "good";
  return ["halted", "disconnected", "connecting"].includes(state) ? "bad" : "warning";
}

/** All that the overview reads. What a project may not see is not asked for. */
import type { ShownEpoch } from "../../src/epoch/plan-schema.ts";
import { useGet, useList } from "../api/queries.ts";
import { useBridges, useOvn } from "../bridges/bridges.ts";
import { useSession } from "../session/store.ts";
import { useWebhooks } from "../webhooks/webhooks.ts";
import { useCluster } from "./cluster.ts";
import { useMachines } from "./machines.ts";

const useIds = (noun: string) =>
  useList<{ id: string }>(`/v2.0/${noun}s?fields=id`, `${noun}s`, {
    live: [`${noun}.create.*`, `${noun}.delete.*`],
  });

export function useSources() {
  const { isSystem } = useSession();
  return {
    machines: useMachines(),
    networks: useIds("network"),
    routers: useIds("router"),
    webhooks: useWebhooks(15_000),
    bridges: useBridges(isSystem),
    epoch: useGet<ShownEpoch>("/rackwire/v1/epoch", { live: ["rackwire.epoch.*"], enabled: isSystem }),
    ovn: useOvn(isSystem),
    ...useCluster(isSystem),
  };
}

export type Sources = ReturnType<typeof useSources>;

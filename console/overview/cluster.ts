/** What the overview reads of the cluster. */
import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";

export interface Host {
  name: string;
  offline: boolean;
  /** Null while its bridge is away. */
  mtotal: number | null;
}

export interface Guest {
  name: string;
  status: string;
}

export interface Job {
  id: number;
  summary: string[];
  opresult: unknown[];
  /** Seconds and microseconds. */
  end_ts: [number, number] | null;
}

function useRows<Row>(
  resource: string,
  fields: (keyof Row)[],
  live: string[],
  enabled: boolean,
  qfilter?: unknown[],
) {
  return useQuery({
    queryKey: ["overview", resource],
    async queryFn({ signal }) {
      const { data } = await api.put<{ data: [number, unknown][][] }>(
        `/2/query/${resource}`,
        { fields, qfilter },
        { signal },
      );
      // Each row has a status and a value for each field that was asked for.
      return data.map(
        (cells) => Object.fromEntries(fields.map((field, at) => [field, cells[at]?.[1]])) as Row,
      );
    },
    enabled,
    // Jobs age out of the list, and hosts report, with no event.
    refetchInterval: 60_000,
    meta: { live },
  });
}

export const useCluster = (enabled: boolean) => ({
  hosts: useRows<Host>(
    "node",
    ["name", "offline", "mtotal"],
    ["cluster.node.*", "rackwire.bridge.*"],
    enabled,
  ),
  guests: useRows<Guest>(
    "instance",
    ["name", "status"],
    ["cluster.instance.*", "cluster.node.*", "rackwire.bridge.*"],
    enabled,
  ),
  failedJobs: useRows<Job>("job", ["id", "summary", "opresult", "end_ts"], ["cluster.job.error"], enabled, [
    "=",
    "status",
    "error",
  ]),
});

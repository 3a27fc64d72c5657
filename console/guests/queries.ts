/** The cluster's records, through Ganeti's queries. */
import { queryOptions, useQuery } from "@tanstack/react-query";
import * as v from "valibot";
import { api, path } from "../api/client.ts";
import { ApiError } from "../api/errors.ts";
import { useGet } from "../api/queries.ts";
import { about } from "../live/event.ts";
import { summariesAbout } from "./jobs/wording.ts";
import { type Cluster, guestSchema, hostSchema, jobBriefSchema, jobSchema } from "./resources.ts";

/** A bridge's coming and going decides which of its host's figures are known. */
const CLUSTER_EVENTS = ["cluster.*", "rackwire.bridge.*"];
const JOB_EVENTS = ["cluster.job.*"];
/** What a host reports of its guests, such as one that has crashed, makes no event. */
const REPORTS_MS = 15_000;

type Filter = [operator: string, ...operands: unknown[]];
const anyOf = (operator: string, field: string, values: string[]): Filter => [
  "|",
  ...values.map((value) => [operator, field, value]),
];

async function rowsOf<Entries extends v.ObjectEntries>(
  resource: string,
  schema: v.ObjectSchema<Entries, undefined>,
  signal: AbortSignal,
  qfilter?: Filter,
) {
  const fields = Object.keys(schema.entries);
  const { data } = await api.put<{ data: [status: number, value: unknown][][] }>(
    `/2/query/${resource}`,
    { fields, qfilter },
    { signal },
  );
  return data.map((cells) =>
    v.parse(schema, Object.fromEntries(cells.map(([, value], at) => [fields[at], value]))),
  );
}

const reported = { meta: { live: CLUSTER_EVENTS }, refetchInterval: REPORTS_MS };

export const useGuests = () =>
  useQuery({
    queryKey: ["guests"],
    queryFn: ({ signal }) => rowsOf("instance", guestSchema, signal),
    ...reported,
  });

export const useHosts = () =>
  useQuery({ queryKey: ["hosts"], queryFn: ({ signal }) => rowsOf("node", hostSchema, signal), ...reported });

/** By its name or UUID, or the first labels of a name that only it has. */
export const useGuest = (ident: string) =>
  useQuery({
    queryKey: ["guests", ident],
    async queryFn({ signal }) {
      const near = await rowsOf("instance", guestSchema, signal, [
        "|",
        ["=", "name", ident],
        ["=", "uuid", ident],
      ]);
      const found = near.length === 1 ? near[0] : near.find(({ name }) => name === ident);
      if (!found) throw new ApiError(404, `There is no guest ${ident}. It may have been deleted.`);
      return found;
    },
    ...reported,
  });

export const useCluster = () => useGet<Cluster>("/2/info", { live: ["cluster.config.*", "cluster.node.*"] });

const withArchived = v.object({ ...jobBriefSchema.entries, archived: v.boolean() });

/** Newest first. Asking for `archived` adds those that ended over six hours ago. */
function useJobList(isWhole: boolean, filter?: Filter) {
  return useQuery({
    queryKey: ["jobs", isWhole, filter],
    queryFn: async ({ signal }) =>
      (
        await (isWhole
          ? rowsOf("job", withArchived, signal, filter)
          : rowsOf("job", jobBriefSchema, signal, filter))
      ).reverse(),
    meta: { live: JOB_EVENTS },
  });
}

export const useJobs = (withOlder: boolean) => useJobList(withOlder);
export const useUnfinishedJobs = () =>
  useJobList(false, anyOf("=", "status", ["queued", "waiting", "running"]));
export const useJobsOf = (guest: string) => useJobList(true, anyOf("=[]", "summary", summariesAbout(guest)));

/** Each line of its log comes with an event. */
export const jobQuery = (id: number | string) =>
  queryOptions({
    queryKey: ["job", String(id)],
    queryFn: async ({ signal }) => v.parse(jobSchema, await api.get(path`/2/jobs/${id}`, { signal })),
    meta: { live: about(String(id)) },
  });

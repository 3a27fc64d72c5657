/** Every machine's state. The list is read once, and an event then costs one read of one machine. */
import { useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { api, path, withQuery } from "../api/client.ts";
import { hasStatus } from "../api/errors.ts";
import { useList } from "../api/queries.ts";
import { useLiveEvents } from "../live/live.tsx";

export interface Machine {
  uuid: string;
  name: string | null;
  provision_state: string;
  provision_updated_at: string | null;
  last_error: string | null;
  maintenance: boolean;
  maintenance_reason: string | null;
  fault: string | null;
}

const fields =
  "uuid,name,provision_state,provision_updated_at,last_error,maintenance,maintenance_reason,fault";
const LIST = withQuery("/v1/nodes", { fields, include_children: true, limit: 1000 });
const queryKey = [LIST, "nodes"];
/** Beyond this many, reading the list again is cheaper. */
const MOST_SINGLE_READS = 20;

const readOne = (uuid: string) =>
  api
    .get<Machine>(withQuery(path`/v1/nodes/${uuid}`, { fields }))
    .catch((error) => (hasStatus(error, 403, 404) ? [] : Promise.reject(error)));

export function useMachines() {
  const client = useQueryClient();
  const changed = useRef(new Set<string>());
  const turn = useRef(Promise.resolve());
  const reload = () => client.refetchQueries({ queryKey }, { cancelRefetch: false });

  async function catchUp() {
    // A list that is on its way may be older than the change, so it lands first.
    if (client.isFetching({ queryKey })) await reload();
    const ids = [...changed.current];
    changed.current.clear();
    if (ids.length === 0) return;
    if (ids.length > MOST_SINGLE_READS) return reload();
    const fresh = (await Promise.all(ids.map(readOne))).flat();
    client.setQueryData<Machine[]>(queryKey, (known) =>
      known?.filter(({ uuid }) => !ids.includes(uuid)).concat(fresh),
    );
  }

  useLiveEvents(["baremetal.node.*"], (events) => {
    for (const { resource_id } of events) changed.current.add(resource_id);
    turn.current = turn.current.then(catchUp).catch(reload);
  });
  return useList<Machine>(LIST, "nodes");
}

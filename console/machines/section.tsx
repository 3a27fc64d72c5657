/** What the table and a machine's page share, so that going from one to the other reads no list again. */
import { type QueryClient, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { Outlet } from "react-router";
import { useLiveEvents } from "../live/live.tsx";
import { Runs } from "./actions/runs.ts";
import { Fleet } from "./table/fleet.ts";
import "./machines.css";

export const FLEET_KEY = ["fleet"];

/** Each user and scope has a query client of its own. */
const stores = new WeakMap<QueryClient, { fleet: Fleet; runs: Runs }>();

function createStores(client: QueryClient) {
  const fleet = new Fleet();
  // So that an action shows even while the event stream is down.
  const runs = new Runs((uuid) => {
    fleet.refresh(uuid);
    void client.invalidateQueries({
      queryKey: ["machine"],
      predicate: ({ state }) => isOf(state.data, uuid),
    });
  });
  stores.set(client, { fleet, runs });
  return { fleet, runs };
}

const isOf = (data: unknown, uuid: string) => data instanceof Object && "uuid" in data && data.uuid === uuid;

export function useStores() {
  const client = useQueryClient();
  return stores.get(client) ?? createStores(client);
}

export function MachinesSection() {
  const client = useQueryClient();
  const { fleet, runs } = useStores();
  useLiveEvents(["baremetal.node.*", "rackwire.node.*"], (events) => {
    fleet.hear(events);
    runs.hear(events);
  });
  // Outside this section no event is heard, so the list is read again on return.
  useEffect(() => () => client.removeQueries({ queryKey: FLEET_KEY }), [client]);
  return <Outlet />;
}

import { clusterObject } from "../jobs/cluster-object.ts";
import type { LockState } from "../jobs/locks.ts";
import { field, type Source } from "./field.ts";
import { byName } from "./order.ts";

const modeOf = ({ shared }: { shared: boolean }) => (shared ? "shared" : "exclusive");

/** Only those that are held or waited for exist. */
export const lockSource: Source<LockState> = {
  key: "name",
  fields: {
    name: field("Name", "other", "Lock name", (lock) => lock.name),
    mode: field("Mode", "other", "Whether it is held as exclusive or shared", ({ holders: [first] }) =>
      first ? modeOf(first) : null,
    ),
    owner: field("Owner", "other", "The jobs that hold it", ({ holders }) =>
      holders.map(({ job }) => String(job)),
    ),
    pending: field("Pending", "other", "The jobs that wait for it, each with its mode", ({ waiters }) =>
      waiters.map((waiter) => [modeOf(waiter), [String(waiter.job)]]),
    ),
  },
  read: async ({ env }) => byName<LockState>(await clusterObject(env).locks()),
};

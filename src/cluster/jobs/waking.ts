import type { Context } from "../../context.ts";
import { clusterObject } from "./cluster-object.ts";

/** A host has news for the jobs that wait on it. */
export const wakeJobs = ({ env }: Context): Promise<void> => clusterObject(env).wake("running");

/** Has the queue take up the jobs that are in the record, with their locks, and look at each again. */
export async function adoptJobs({ env }: Context): Promise<void> {
  await clusterObject(env).review();
  await clusterObject(env).wake("all");
}

import type { Context } from "../../context.ts";
import { clusterObject } from "./cluster-object.ts";

/** A host has news for the jobs that wait on it. */
export const wakeJobs = ({ env }: Context): Promise<void> => clusterObject(env).wake("running");

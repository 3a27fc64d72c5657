/** All that the rest of Rackwire may use of the cluster. */
export { wakeJobs } from "./jobs/waking.ts";

/** All that the rest of Rackwire may use of the cluster. */

export { clusterEvents, guestSubject, hostsOnMachine } from "./events.ts";
export { guestsByState, hostsByState, jobQueue } from "./census.ts";
export { watchHosts } from "./hosts/watcher.ts";
export { tendJobs } from "./jobs/tending.ts";
export { wakeJobs } from "./jobs/waking.ts";
export { clusterPlaces } from "./resealing.ts";

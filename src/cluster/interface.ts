/** All that the rest of Rackwire may use of the cluster. */

export { guestsByState, hostsByState, jobQueue } from "./census.ts";
export { clusterEvents, guestSubject, hostsOnMachine, spellings } from "./events.ts";
export { clusterForecast } from "./hosts/forecast.ts";
export { watchHosts } from "./hosts/watcher.ts";
export { ganetiImporter } from "./importing/importer.ts";
export { tendJobs } from "./jobs/tending.ts";
export { adoptJobs, wakeJobs } from "./jobs/waking.ts";
export { clusterPlaces } from "./resealing.ts";

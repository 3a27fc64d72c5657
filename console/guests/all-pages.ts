export { GuestPage } from "./guests/guest-page.tsx";
export { GuestsPage } from "./guests/list-page.tsx";
export { HostsPage } from "./hosts/hosts-page.tsx";
export { JobPage } from "./jobs/job-page.tsx";
export { JobsPage } from "./jobs/list-page.tsx";

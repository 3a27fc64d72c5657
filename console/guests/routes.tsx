import { Boxes, HardDrive, ListChecks } from "lucide-react";
import type { Section } from "../shell/section.ts";

/** One chunk, since the pages share most of their parts. */
const load = () => import("./all-pages.ts");

const page = (path: string, name: keyof Awaited<ReturnType<typeof load>>) => ({
  path,
  lazy: async () => ({ Component: (await load())[name] }),
});

export const guests: Section = {
  title: "Virtualisation",
  systemOnly: true,
  links: [
    { label: "Guests", to: "/guests", icon: Boxes },
    { label: "Hosts", to: "/hosts", icon: HardDrive },
    { label: "Jobs", to: "/jobs", icon: ListChecks },
  ],
  routes: [
    page("guests", "GuestsPage"),
    page("guests/:ident", "GuestPage"),
    page("hosts", "HostsPage"),
    page("jobs", "JobsPage"),
    page("jobs/:id", "JobPage"),
  ],
};

import { Footprints, Globe, Network, Router, Shield, Workflow } from "lucide-react";
import type { Section } from "../shell/section.ts";

/** One chunk, since the pages share most of their parts. */
const load = () => import("./all-pages.ts");

const page = (path: string, name: keyof Awaited<ReturnType<typeof load>>) => ({
  path,
  lazy: async () => ({ Component: (await load())[name] }),
});

export const networks: Section = {
  title: "Networking",
  links: [
    { label: "Topology", to: "/topology", icon: Workflow },
    { label: "Networks", to: "/networks", icon: Network },
    { label: "Routers", to: "/routers", icon: Router },
    { label: "Floating IPs", to: "/floating-ips", icon: Globe },
    { label: "Security groups", to: "/security-groups", icon: Shield },
    { label: "Packet trace", to: "/trace", icon: Footprints },
  ],
  routes: [
    page("topology", "TopologyPage"),
    page("networks", "NetworksPage"),
    page("networks/:id", "NetworkPage"),
    page("networks/ports/:id", "PortPage"),
    page("routers", "RoutersPage"),
    page("routers/:id", "RouterPage"),
    page("floating-ips", "FloatingIpsPage"),
    page("security-groups", "SecurityGroupsPage"),
    page("security-groups/:id", "SecurityGroupPage"),
    page("trace", "TracePage"),
  ],
};

import { Server } from "lucide-react";
import { PageHeader } from "../parts/page-header.tsx";
import type { Section } from "../shell/section.ts";

export const machines: Section = {
  title: "Bare metal",
  links: [{ label: "Machines", to: "/machines", icon: Server }],
  routes: [{ path: "machines", element: <PageHeader title="Machines" /> }],
};

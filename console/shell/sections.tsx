import { LayoutDashboard } from "lucide-react";
import { guests } from "../guests/routes.tsx";
import { machines } from "../machines/routes.tsx";
import { networks } from "../networks/routes.tsx";
import { OverviewPage } from "../overview/overview-page.tsx";
import type { Section } from "./section.ts";

const general: Section = {
  links: [{ label: "Overview", to: "/", icon: LayoutDashboard }],
  routes: [{ index: true, Component: OverviewPage }],
};

export const sections: Section[] = [general, machines, networks, guests];

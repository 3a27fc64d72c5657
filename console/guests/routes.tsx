import { Boxes } from "lucide-react";
import { PageHeader } from "../parts/page-header.tsx";
import type { Section } from "../shell/section.ts";

export const guests: Section = {
  title: "Virtualisation",
  systemOnly: true,
  links: [{ label: "Guests", to: "/guests", icon: Boxes }],
  routes: [{ path: "guests", element: <PageHeader title="Guests" /> }],
};

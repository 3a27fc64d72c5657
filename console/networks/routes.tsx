import { Network } from "lucide-react";
import { PageHeader } from "../parts/page-header.tsx";
import type { Section } from "../shell/section.ts";

export const networks: Section = {
  title: "Networking",
  links: [{ label: "Networks", to: "/networks", icon: Network }],
  routes: [{ path: "networks", element: <PageHeader title="Networks" /> }],
};

import { Cable, Folder, LayoutDashboard, ScrollText, Users, Webhook } from "lucide-react";
import type { RouteObject } from "react-router";
import { guests } from "../guests/routes.tsx";
import type { Kind } from "../identity/directory.ts";
import { machines } from "../machines/routes.tsx";
import { networks } from "../networks/routes.tsx";
import { OverviewPage } from "../overview/overview-page.tsx";
import { signInKind } from "../session/store.ts";
import type { Section } from "./section.ts";

const general: Section = {
  links: [
    { label: "Overview", to: "/", icon: LayoutDashboard },
    { label: "Events", to: "/events", icon: ScrollText },
    { label: "Webhooks", to: "/webhooks", icon: Webhook },
  ],
  routes: [
    { index: true, Component: OverviewPage },
    {
      path: "events",
      lazy: async () => ({ Component: (await import("../events/events-page.tsx")).EventsPage }),
    },
    {
      path: "webhooks",
      lazy: async () => ({ Component: (await import("../webhooks/webhooks-page.tsx")).WebhooksPage }),
    },
    {
      path: "webhooks/:id",
      lazy: async () => ({ Component: (await import("../webhooks/webhook-page.tsx")).WebhookPage }),
    },
  ],
};

const directoryRoutes = (kind: Kind): RouteObject[] => [
  {
    path: `${kind}s`,
    async lazy() {
      const { ListPage } = await import("../identity/list-page.tsx");
      return { element: <ListPage key={kind} kind={kind} /> };
    },
  },
  {
    path: `${kind}s/:id`,
    async lazy() {
      const { EntryPage } = await import("../identity/entry-page.tsx");
      return { element: <EntryPage key={kind} kind={kind} /> };
    },
  },
];

const directoryLinks = [
  { label: "Projects", to: "/projects", icon: Folder },
  { label: "Users", to: "/users", icon: Users },
];

const administration: Section = {
  title: "Administration",
  systemOnly: true,
  // An outside Keystone keeps its own projects and users.
  links: [
    { label: "Bridges", to: "/bridges", icon: Cable },
    ...(signInKind === "token" ? [] : directoryLinks),
  ],
  routes: [
    {
      path: "bridges",
      lazy: async () => ({ Component: (await import("../bridges/bridges-page.tsx")).BridgesPage }),
    },
    ...directoryRoutes("project"),
    ...directoryRoutes("user"),
  ],
};

export const sections: Section[] = [general, machines, networks, guests, administration];

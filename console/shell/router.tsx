import { createBrowserRouter, type RouteObject } from "react-router";
import { LoadingState } from "../parts/states.tsx";
import { Crashed, NotFound, SystemOnly } from "./dead-ends.tsx";
import { Root } from "./root.tsx";
import { sections } from "./sections.tsx";

const pages = sections.flatMap<RouteObject>(({ routes, systemOnly }) =>
  systemOnly ? [{ Component: SystemOnly, children: routes }] : routes,
);

export const router = createBrowserRouter(
  [
    {
      Component: Root,
      HydrateFallback: LoadingState,
      ErrorBoundary: Crashed,
      // A page that fails leaves the navigation standing.
      children: [{ ErrorBoundary: Crashed, children: [...pages, { path: "*", Component: NotFound }] }],
    },
  ],
  { basename: "/console" },
);

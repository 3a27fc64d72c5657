import { createBrowserRouter } from "react-router";
import { LoadingState } from "../parts/states.tsx";
import { Root } from "./root.tsx";
import { sections } from "./sections.tsx";

export const router = createBrowserRouter(
  [{ Component: Root, HydrateFallback: LoadingState, children: sections.flatMap(({ routes }) => routes) }],
  { basename: "/console" },
);

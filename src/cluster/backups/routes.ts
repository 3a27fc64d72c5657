import type { Route } from "../../http/route.ts";
import { ofInstance, textInQuery } from "../conventions/arguments.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { exportInstance, prepareExport } from "./exporting.ts";

export const backupRoutes: Route[] = [
  opcodeRoute("PUT", "/2/instances/:name/prepare-export", prepareExport, {
    summary: "Prepare an instance's export",
    fixed: { ...ofInstance, mode: textInQuery("mode") },
  }),
  opcodeRoute("PUT", "/2/instances/:name/export", exportInstance, {
    summary: "Export an instance",
    fixed: ofInstance,
    renamed: { destination: "target_node" },
  }),
];

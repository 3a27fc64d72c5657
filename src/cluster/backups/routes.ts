import type { Route } from "../../http/route.ts";
import { queryText } from "../conventions/request.ts";
import { ofInstance, opcodeRoute } from "../conventions/route.ts";
import { exportInstance, prepareExport } from "./exporting.ts";

export const backupRoutes: Route[] = [
  opcodeRoute("PUT", "/2/instances/:name/prepare-export", prepareExport, {
    fixed: (call) => ({ ...ofInstance(call), mode: queryText(call, "mode") }),
  }),
  opcodeRoute("PUT", "/2/instances/:name/export", exportInstance, {
    fixed: ofInstance,
    renamed: { destination: "target_node" },
  }),
];

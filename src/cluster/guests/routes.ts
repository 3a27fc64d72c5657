import type { Route } from "../../http/route.ts";
import { queryFlag, queryText } from "../conventions/request.ts";
import { ofInstance, opcodeRoute } from "../conventions/route.ts";
import { consoleRoute } from "./console-routes.ts";
import { rebootInstance, shutDownInstance, startInstance } from "./power.ts";

export const guestRoutes: Route[] = [
  consoleRoute,
  opcodeRoute("PUT", "/2/instances/:name/startup", startInstance, {
    fixed: (call) => ({
      ...ofInstance(call),
      force: queryFlag(call, "force"),
      no_remember: queryFlag(call, "no_remember"),
    }),
  }),
  opcodeRoute("PUT", "/2/instances/:name/shutdown", shutDownInstance, {
    fixed: (call) => ({ ...ofInstance(call), no_remember: queryFlag(call, "no_remember") }),
  }),
  opcodeRoute("POST", "/2/instances/:name/reboot", rebootInstance, {
    fixed: (call) => ({
      ...ofInstance(call),
      reboot_type: queryText(call, "type") ?? "hard",
      ignore_secondaries: queryFlag(call, "ignore_secondaries"),
    }),
  }),
];

import type { Route } from "../../http/route.ts";
import { flagInQuery, ofInstance, textInQuery } from "../conventions/arguments.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { consoleRoute } from "./console-routes.ts";
import { rebootInstance, shutDownInstance, startInstance } from "./power.ts";

export const guestRoutes: Route[] = [
  consoleRoute,
  opcodeRoute("PUT", "/2/instances/:name/startup", startInstance, {
    summary: "Start an instance",
    fixed: { ...ofInstance, force: flagInQuery("force"), no_remember: flagInQuery("no_remember") },
  }),
  opcodeRoute("PUT", "/2/instances/:name/shutdown", shutDownInstance, {
    summary: "Shut down an instance",
    fixed: { ...ofInstance, no_remember: flagInQuery("no_remember") },
  }),
  opcodeRoute("POST", "/2/instances/:name/reboot", rebootInstance, {
    summary: "Reboot an instance",
    fixed: {
      ...ofInstance,
      reboot_type: textInQuery("type", "hard"),
      ignore_secondaries: flagInQuery("ignore_secondaries"),
    },
  }),
];

import { computedList } from "../conventions/computed-list.ts";
import type { Feature } from "../conventions/definition.ts";
import { LOGGABLE, logCleaners, logCollection } from "./rules.ts";

export const logFeature: Feature = {
  collections: [logCollection],
  additions: logCleaners,
  routes: [
    {
      method: "GET",
      path: "/log/loggable-resources",
      policy: "get_loggable_resource",
      handle: async (session) => computedList(session, "loggable_resources", [{ type: LOGGABLE }]),
    },
  ],
  extensions: { logging: "Logging API Extension" },
};

import type { Route } from "../../http/route.ts";
import { flagInQuery, nameInPath } from "../conventions/arguments.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { addGroup, assignNodes, modifyGroup, removeGroup, renameGroup } from "./opcodes.ts";

const fixed = { group_name: nameInPath };

export const groupRoutes: Route[] = [
  opcodeRoute("POST", "/2/groups", addGroup, { summary: "Create a group", renamed: { name: "group_name" } }),
  opcodeRoute("DELETE", "/2/groups/:name", removeGroup, { summary: "Delete a group", fixed, bodiless: true }),
  opcodeRoute("PUT", "/2/groups/:name/modify", modifyGroup, {
    summary: "Modify a group",
    fixed,
    renamed: { custom_ndparams: "ndparams", custom_ipolicy: "ipolicy", custom_diskparams: "diskparams" },
  }),
  opcodeRoute("PUT", "/2/groups/:name/rename", renameGroup, { summary: "Rename a group", fixed }),
  opcodeRoute("PUT", "/2/groups/:name/assign-nodes", assignNodes, {
    summary: "Assign a group's nodes",
    fixed: { ...fixed, force: flagInQuery("force") },
  }),
];

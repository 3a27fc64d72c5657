import type { Call, Route } from "../../http/route.ts";
import { queryFlag } from "../conventions/request.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { addGroup, assignNodes, modifyGroup, removeGroup, renameGroup } from "./opcodes.ts";

const fixed = (call: Call) => ({ group_name: call.param("name") });

export const groupRoutes: Route[] = [
  opcodeRoute("POST", "/2/groups", addGroup, { renamed: { name: "group_name" } }),
  opcodeRoute("DELETE", "/2/groups/:name", removeGroup, { fixed, given: () => ({}) }),
  opcodeRoute("PUT", "/2/groups/:name/modify", modifyGroup, {
    fixed,
    renamed: { custom_ndparams: "ndparams", custom_ipolicy: "ipolicy", custom_diskparams: "diskparams" },
  }),
  opcodeRoute("PUT", "/2/groups/:name/rename", renameGroup, { fixed }),
  opcodeRoute("PUT", "/2/groups/:name/assign-nodes", assignNodes, {
    fixed: (call) => ({ ...fixed(call), force: queryFlag(call, "force") }),
  }),
];

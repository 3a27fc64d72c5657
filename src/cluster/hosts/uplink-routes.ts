import { HOST_REPORT_PATH, hostReport } from "../../bridges/protocol/hosts.ts";
import { uplink } from "../../bridges/uplink-routes.ts";
import { readBody } from "../../http/body.ts";
import { json, type Route } from "../../http/route.ts";
import { recordReport } from "./joining.ts";

export const hostUplinkRoutes: Route[] = [
  uplink("POST", HOST_REPORT_PATH, async (call, bridge) => {
    const node = await recordReport(call, bridge, await readBody(call.request, hostReport));
    return json(typeof node === "string" ? { refusal: node } : {});
  }),
];

import { HOST_REPORT_PATH, hostReport } from "../../bridges/protocol/hosts.ts";
import { uplink } from "../../bridges/uplink-routes.ts";
import { readBody } from "../../http/body.ts";
import { json, type Route } from "../../http/route.ts";
import { recordReport } from "./joining.ts";
import { watchHosts } from "./watcher.ts";

export const hostUplinkRoutes: Route[] = [
  uplink("POST", HOST_REPORT_PATH, async (call, bridge) => {
    const report = await readBody(call.request, hostReport);
    const node = await recordReport(call, bridge, report);
    if (typeof node === "string") return json({ refusal: node });
    call.defer(watchHosts(call, { node: node.uuid, at: report.at }));
    return json({});
  }),
];

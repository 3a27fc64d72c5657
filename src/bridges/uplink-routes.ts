/** What a bridge calls, with its own token. */

import {
  addressesInGroup,
  addressesVersion,
  configDriveFor,
  discoveryBootFor,
  judgeReadings,
  receiveStages,
  recordSiteActions,
  rosterPage,
  wakeNodesOf,
} from "../baremetal/interface.ts";
import { wakeJobs } from "../cluster/interface.ts";
import { epochTag, isObserving, observingQuery } from "../epoch/interface.ts";
import { ApiError, notFound } from "../errors.ts";
import { readBody } from "../http/body.ts";
import { empty, json, type Method, type OpenCall, type Route } from "../http/route.ts";
import { authenticateBridge } from "./credentials.ts";
import { HYPERVISOR_FEATURE } from "./protocol/hosts.ts";
import { DISCOVERY_PATH, strayMachine } from "./protocol/inspection.ts";
import { RosterPath, readings, rosterRequest, siteActions } from "./protocol/roster.ts";
import { reports, UplinkPath } from "./protocol/uplink.ts";
import type { Bridge } from "./store.ts";
import { bridgeObject, CREDENTIAL_HEADER } from "./tunnel.ts";

const MACHINES_PAGE = 10_000;

export function uplink(
  method: Method,
  path: string,
  handle: (call: OpenCall, bridge: Bridge) => Promise<Response>,
): Route {
  return {
    method,
    path,
    open: "bridge",
    handle: async (call: OpenCall) => handle(call, await authenticateBridge(call, call.request)),
  };
}

export const uplinkRoutes: Route[] = [
  uplink("GET", UplinkPath.tunnel, async ({ env, request }, bridge) => {
    if (request.headers.get("Upgrade")?.toLowerCase() !== "websocket") {
      throw new ApiError(
        426,
        "This path takes only a WebSocket. Check that no proxy removes the Upgrade header.",
      );
    }
    const headers = { Upgrade: "websocket", [CREDENTIAL_HEADER]: `${bridge.uuid} ${bridge.token_hash}` };
    return bridgeObject(env, bridge.uuid).fetch(request.url, { headers });
  }),

  uplink("POST", UplinkPath.reports, async (call, bridge) => {
    const posted = (await readBody(call.request, reports)).reports;
    const named = posted.flatMap((report) => (report.type === "finished" ? [report.node] : []));
    await wakeNodesOf(call, bridge.uuid, posted.some(({ type }) => type === "connected") ? undefined : named);
    await receiveStages(
      call,
      bridge,
      posted.filter((report) => report.type === "boot-stage"),
    );
    if (bridge.features.includes(HYPERVISOR_FEATURE)) await wakeJobs(call);
    return empty(204);
  }),

  uplink("GET", UplinkPath.machines, async (call, bridge) => {
    const marker = call.url.searchParams.get("marker");
    const [version, epoch, observing] = await call.db.read(addressesVersion(), epochTag(), observingQuery());
    const ETag = `"${version}${epoch && `-${epoch}`}"`;
    // A proxy that compresses the answer weakens its tag.
    if (!marker && call.request.headers.get("If-None-Match")?.endsWith(ETag)) return empty(304, { ETag });
    const macs = observing
      ? []
      : await call.db.get(addressesInGroup(bridge.conductor_group, marker ?? "", MACHINES_PAGE));
    return json({ macs, next: macs.length === MACHINES_PAGE ? macs.at(-1) : null }, 200, { ETag });
  }),

  uplink("POST", DISCOVERY_PATH, async (call) => {
    const { macs } = await readBody(call.request, strayMachine);
    return json((await isObserving(call.db)) ? null : await discoveryBootFor(call, macs));
  }),

  uplink("POST", RosterPath.pages, async (call, bridge) => {
    const { cursor } = await readBody(call.request, rosterRequest);
    return json(await rosterPage(call, bridge, cursor), 200, { "Cache-Control": "no-store" });
  }),

  uplink("POST", RosterPath.readings, async (call, bridge) =>
    json(await judgeReadings(call, bridge, (await readBody(call.request, readings)).readings)),
  ),

  uplink("POST", RosterPath.actions, async (call, bridge) => {
    const { actions, now } = await readBody(call.request, siteActions);
    await recordSiteActions(call, bridge, actions, now);
    return json({});
  }),

  uplink("GET", `${UplinkPath.configDrives}/:node`, async (call, bridge) => {
    const drive = await configDriveFor(call, bridge, call.param("node"));
    if (!drive) throw notFound("This bridge is not deploying such a node, or the node has no config drive.");
    return json(drive);
  }),
];

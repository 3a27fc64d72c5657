/** What a bridge that manages OVN asks and tells, with its own token. */
import type * as v from "valibot";
import { authenticateBridge } from "../../bridges/credentials.ts";
import { claim, OVN_FEATURE, OvnPath, observations, wantedRequest } from "../../bridges/protocol/ovn.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { ApiError } from "../../errors.ts";
import { parseInput, readJson } from "../../http/body.ts";
import { json, type OpenCall, type Route } from "../../http/route.ts";
import { ownSession } from "../dispatch.ts";
import { adoptGroups } from "./adoption.ts";
import { judgeClaim } from "./claim.ts";
import { observe } from "./observations.ts";
import { wantedAfter } from "./wanted/feed.ts";

/** One report lists every chassis. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;

function uplink<Body>(
  path: string,
  schema: v.GenericSchema<unknown, Body>,
  answer: (context: Context, bridge: Bridge, body: Body) => Promise<unknown>,
): Route {
  return {
    method: "POST",
    path,
    open: "bridge",
    async handle(call: OpenCall) {
      const bridge = await authenticateBridge(call, call.request);
      if (!bridge.features.includes(OVN_FEATURE))
        throw new ApiError(403, `Bridge ${bridge.name} has not connected with an [ovn] table in its config.`);
      const context = { ...call, actor: `bridge:${bridge.name}` };
      return json(
        await answer(
          context,
          bridge,
          parseInput(schema, await readJson(call.request, MAX_BODY_BYTES), "request body"),
        ),
      );
    },
  };
}

export const ovnUplinkRoutes: Route[] = [
  uplink(OvnPath.wanted, wantedRequest, (context, _, { cursor }) => wantedAfter(context, cursor)),
  uplink(OvnPath.claim, claim, async (context, bridge, body) => {
    await adoptGroups(context, body);
    return { refusal: await judgeClaim(context, bridge, body) };
  }),
  uplink(OvnPath.observations, observations, async (context, _, body) => {
    await observe(await ownSession(context), body);
    return {};
  }),
];

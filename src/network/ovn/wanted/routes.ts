import { authenticateBridge } from "../../../bridges/credentials.ts";
import { OVN_FEATURE, OvnPath, wantedRequest } from "../../../bridges/protocol/ovn.ts";
import { ApiError } from "../../../errors.ts";
import { readBody } from "../../../http/body.ts";
import { json, type OpenCall, type Route } from "../../../http/route.ts";
import { wantedAfter } from "./feed.ts";

export const wantedRoute: Route = {
  method: "POST",
  path: OvnPath.wanted,
  open: "bridge",
  async handle(call: OpenCall) {
    const { name, features } = await authenticateBridge(call, call.request);
    if (!features.includes(OVN_FEATURE)) {
      throw new ApiError(403, `Bridge ${name} has not connected with an [ovn] table in its config.`);
    }
    const { cursor } = await readBody(call.request, wantedRequest);
    return json(await wantedAfter({ ...call, actor: `bridge:${name}` }, cursor));
  },
};

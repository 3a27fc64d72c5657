/** The quirks that strike any request, before it is routed or after it is answered. */
import * as v from "valibot";
import { type Call, HANG_UP, type Reply } from "./loopback-server.ts";
import { RedfishPath } from "./redfish-documents.ts";
import type { Bmc } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";
import type { RedfishSessions } from "./redfish-sessions.ts";

const errorBody = v.object({
  error: v.looseObject({ "@Message.ExtendedInfo": v.tuple([v.looseObject({ MessageId: v.string() })]) }),
});

export function interfere({ has, passing }: Bmc, call: Call, sessions: RedfishSessions): Reply | undefined {
  const { method, path, headers } = call;
  if (passing.silentFor > 0) {
    passing.silentFor--;
    sessions.closeAll();
    return HANG_UP;
  }
  if (has("reused-connection-cut") && call.reused) return HANG_UP;
  if (has("identity-refused") && headers["accept-encoding"] === "identity") {
    return redfishError("NotAcceptable", "The encoding is not supported.");
  }
  const flaky = has("sys518") || (has("transient-500") && method === "GET");
  if (flaky && passing.requests++ % 2 === 0) {
    return has("sys518")
      ? redfishError(
          "InternalError",
          "iDRAC is currently unable to display any information.",
          "IDRAC.2.8.SYS518",
        )
      : redfishError("InternalError", "The service met an internal error.");
  }
  if (passing.powerChanged && method !== "GET" && path.startsWith(RedfishPath.system)) {
    passing.powerChanged = false;
    if (has("busy-after-power")) {
      const id = "iLO.2.15.InvalidOperationForSystemState";
      return redfishError("InvalidOperationForSystemState", "The power is changing.", id);
    }
    if (has("conflict-after-power") && v.is(v.object({ ResetType: v.literal("On") }), call.json)) {
      return redfishError("ResourceInUse", "The server cannot be powered on yet.");
    }
  }
  return undefined;
}

export function garble({ has }: Bmc, reply: Reply): Reply {
  if (reply === HANG_UP) return reply;
  const headers = { "OData-Version": "4.0", ...reply.headers };
  if (reply.status < 400 || !v.is(errorBody, reply.body)) return { ...reply, headers };
  const { error } = reply.body;
  const [info] = error["@Message.ExtendedInfo"];
  const message = {
    ...info,
    MessageId: has("bare-message-id") ? info.MessageId.split(".").at(-1) : info.MessageId,
  };
  const extended = has("single-extended-info") ? message : [message];
  // A BMC that does either says nothing of use outside it.
  const vague = (has("bare-message-id") || has("single-extended-info")) && {
    code: "Base.1.16.GeneralError",
    message: "See ExtendedInfo for more information.",
  };
  return { ...reply, headers, body: { error: { ...error, ...vague, "@Message.ExtendedInfo": extended } } };
}

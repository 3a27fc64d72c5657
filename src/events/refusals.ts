/** What policy refused, for the audit trail. */
import { recordRationed } from "../changelog/rationed.ts";
import type { ApiError } from "../errors.ts";
import type { Call } from "../http/route.ts";

const MAX_LENGTH = 500;

/** It leaves out the query and the body, which may hold secrets. */
export const recordRefusedRequest = (call: Call, { message }: ApiError): Promise<void> =>
  recordRationed(call, {
    type: "rackwire.request.refuse",
    resourceId: "request",
    projects: [call.caller.projectId],
    payload: {
      method: call.request.method,
      path: call.url.pathname.slice(0, MAX_LENGTH),
      address: call.address,
      reason: message.slice(0, MAX_LENGTH),
    },
  });

/** What happens between a route being matched and its handler: admit, authenticate, authorise, and record a refusal. */
import { logFault } from "../context.ts";
import { ApiError, notFound } from "../errors.ts";
import { recordRefusedRequest } from "../events/refusals.ts";
import { handleOnce } from "../idempotency/once.ts";
import { authenticate, type Caller, needsScope, withChallenge } from "../identity/authenticate.ts";
import { admit } from "../overload/admission.ts";
import { limitCredential } from "../overload/rates.ts";
import { Access } from "../policy/access.ts";
import { currentOverrides } from "../policy/overrides.ts";
import type { Api, OpenCall, Route } from "./route.ts";

export const noSuchPath = () => notFound("The resource could not be found.");

function checkVersion({ since = 0, earlier = 404 }: Route, { version }: OpenCall): void {
  if (version >= since || earlier === "handler") return;
  throw earlier === 404
    ? noSuchPath()
    : new ApiError(earlier, "This API version does not allow the request.");
}

async function identify(api: Api, call: OpenCall): Promise<Caller> {
  const caller = await authenticate(call, call.request, call.address);
  if (caller.unscoped && !api.servesUnscoped) throw needsScope();
  return caller;
}

export const dispatch = (api: Api, route: Route, call: OpenCall): Promise<Response> =>
  admit(route, call, () => serve(api, route, call));

async function serve(api: Api, route: Route, call: OpenCall): Promise<Response> {
  if (route.open) {
    checkVersion(route, call);
    return route.handle(call);
  }
  const caller = await (api.identify?.(call, route) ?? identify(api, call).catch(withChallenge(call.env)));
  limitCredential(call, caller);
  checkVersion(route, call);
  const access = new Access(api, await currentOverrides.get(call.db), caller.credentials);
  // In place, so that the request's log line names the caller too.
  const known = Object.assign(call, { actor: caller.userId, project: caller.projectId, caller, access });
  try {
    if (!route.targeted) access.require(route.policy);
    return await handleOnce(api, route, known);
  } catch (error) {
    // The refusal stands even if it cannot be recorded.
    if (error instanceof ApiError && error.status === 403)
      await recordRefusedRequest(known, error).catch((fault) => logFault(call.requestId, fault));
    throw error;
  }
}

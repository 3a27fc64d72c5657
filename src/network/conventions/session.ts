/** A request as data, so that the Worker can hand it to a Network object, and the session that either makes of it. */
import type { Context, Origin } from "../../context.ts";
import type { Method } from "../../http/route.ts";
import type { Caller } from "../../identity/authenticate.ts";
import { Access } from "../../policy/access.ts";
import { currentOverrides } from "../../policy/overrides.ts";
import { currentSettings } from "../../settings/store.ts";
import { networkRules } from "../policy.ts";
import type { Registry, Session } from "./definition.ts";

export interface NetworkRequest {
  method: Method;
  /** The route's path, as it was declared. */
  path: string;
  origin: Origin;
  caller: Caller;
  url: string;
  params: Record<string, string>;
  body: unknown;
  ifMatch: string | null;
}

const UNCONFINED = ["context_with_global_access", "service_api", "context_is_advsvc"];

export async function openSession(
  context: Context,
  registry: Registry,
  request: NetworkRequest,
): Promise<Session> {
  const { caller, body, ifMatch, params } = request;
  const access = new Access(
    { rules: networkRules },
    await currentOverrides.get(context.db),
    caller.credentials,
  );
  const isAdmin = access.allows("context_is_admin");
  return {
    ...context,
    caller,
    access,
    settings: await currentSettings.get(context.db),
    isAdmin,
    seesAll: isAdmin || UNCONFINED.some((rule) => access.allows(rule)),
    method: request.method,
    url: new URL(request.url),
    body,
    ifMatch,
    param: (name) => params[name] ?? "",
    registry,
  };
}

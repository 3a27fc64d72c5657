/** Turns the APIs' route tables into one Hono app: authenticate, authorise, handle, and make errors HTTP. */
import { Hono, type Context as HonoContext } from "hono";
import { createContext, logFault, newRequestId } from "../context.ts";
import type { Env } from "../env.ts";
import { ApiError, isInterruption, notFound, unavailable } from "../errors.ts";
import { authenticate, type Caller, needsScope, withChallenge } from "../identity/authenticate.ts";
import { Access } from "../policy/access.ts";
import { currentOverrides } from "../policy/overrides.ts";
import { describeClient } from "./client.ts";
import { type Api, json, type OpenCall, type Route } from "./route.ts";

type Incoming = HonoContext<{ Bindings: Env }>;
type Handle = (call: OpenCall) => Promise<Response>;

const noSuchPath = () => notFound("The resource could not be found.");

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

async function dispatch(api: Api, route: Route, call: OpenCall): Promise<Response> {
  if (route.open) {
    checkVersion(route, call);
    return route.handle(call);
  }
  const caller = await (api.identify?.(call, route) ?? identify(api, call).catch(withChallenge(call.env)));
  checkVersion(route, call);
  const access = new Access(api, await currentOverrides.get(call.db), caller.credentials);
  if (!route.targeted) access.require(route.policy);
  return route.handle({ ...call, actor: caller.userId, project: caller.projectId, caller, access });
}

/** One handler for all the methods of a path, so that a wrong method gets 405. */
function byMethod(api: Api, routes: Route[]): Handle {
  return (call) => {
    const method = call.request.method === "HEAD" ? "GET" : call.request.method;
    const route = routes.find((each) => each.method === method);
    if (route) return dispatch(api, route, call);
    const allowed = routes.filter((each) => call.version >= (each.since ?? 0)).map((each) => each.method);
    if (allowed.length === 0) throw noSuchPath();
    if (api.wrongMethod) throw api.wrongMethod(call);
    throw new ApiError(405, `The method ${method} is not allowed here.`, { Allow: allowed.join(", ") });
  };
}

function toApiError(error: unknown, requestId: string): ApiError {
  if (error instanceof ApiError) return error;
  logFault(requestId, error);
  if (isInterruption(error)) {
    return unavailable("The request was interrupted, and may have taken effect. Check, then try again.");
  }
  return new ApiError(500, `An unexpected error occurred. The log has it under ${requestId}.`);
}

async function answer(
  apis: Api[],
  api: Api,
  prefix: string,
  handle: Handle,
  incoming: Incoming,
): Promise<Response> {
  const request = incoming.req.raw;
  const requestId = newRequestId();
  const headers = new Headers({ "x-openstack-request-id": requestId, "openstack-request-id": requestId });
  let response: Response;
  try {
    const { url, address } = describeClient(request, incoming.env);
    const call: OpenCall = {
      ...createContext(incoming.env, incoming.executionCtx, { requestId, actor: null }),
      request,
      url,
      address,
      base: url.origin + prefix,
      version: api.negotiate?.(request, headers) ?? 0,
      apis,
      param: (name) => incoming.req.param(name) ?? "",
    };
    response = (await api.intercept?.(call, headers)) ?? (await handle(call));
  } catch (thrown) {
    const error = toApiError(thrown, requestId);
    response = json(api.errorBody(error), error.status, error.headers);
  }
  if (response.status !== 101) for (const [name, value] of headers) response.headers.set(name, value);
  return response;
}

/** The first API also answers for paths that belong to none. */
function createRouter(apis: [Api, ...Api[]]): Hono<{ Bindings: Env }> {
  const app = new Hono<{ Bindings: Env }>({ strict: false });
  const missing = (api: Api) => (incoming: Incoming) =>
    answer(
      apis,
      api,
      "",
      ({ request }) => Promise.reject(api.unknownPath?.(request) ?? noSuchPath()),
      incoming,
    );

  for (const api of apis) {
    const prefixes = api.cataloguePrefix ? ["", api.cataloguePrefix] : [""];
    for (const path of new Set(api.routes.map((route) => route.path))) {
      const handle = byMethod(
        api,
        api.routes.filter((route) => route.path === path),
      );
      // Every API has a document at its catalogue URL, but only one can have `/`.
      for (const prefix of path === "/" && api !== apis[0] ? prefixes.slice(1) : prefixes) {
        app.all(`${prefix}${path}`.replace(/(.)\/$/, "$1"), (incoming) =>
          answer(apis, api, prefix, handle, incoming),
        );
      }
    }
    for (const root of [...api.roots, ...prefixes.slice(1)]) app.all(`${root}/*`, missing(api));
  }
  return app.notFound(missing(apis[0]));
}

export function createApp(apis: [Api, ...Api[]]) {
  const router = createRouter(apis);
  return {
    async fetch(request: Request, env: Env, lifetime: ExecutionContext): Promise<Response> {
      for (const api of apis) {
        const canonical = api.canonicalUrl?.(request);
        if (canonical) return router.fetch(new Request(canonical, request), env, lifetime);
        const url = api.preferredUrl?.(request);
        const response = url && (await router.fetch(new Request(url, request.clone()), env, lifetime));
        if (response && response.status !== 404) return response;
      }
      return router.fetch(request, env, lifetime);
    },
  };
}

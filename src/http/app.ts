/** Turns the APIs' route tables into one Hono app: authenticate, authorise, handle, and make errors HTTP. */
import { Hono, type Context as HonoContext } from "hono";
import { createContext, logFault, newRequestId } from "../context.ts";
import type { Env } from "../env.ts";
import { ApiError, isInterruption, unavailable } from "../errors.ts";
import { describeClient } from "./client.ts";
import { dispatch, noSuchPath } from "./dispatch.ts";
import { type Api, json, type OpenCall, type Route } from "./route.ts";

type Incoming = HonoContext<{ Bindings: Env }>;
type Handle = (call: OpenCall) => Promise<Response>;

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

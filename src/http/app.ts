/** Turns the APIs' route tables into one Hono app: authenticate, authorise, handle, and make errors HTTP. */
import { Hono, type Context as HonoContext } from "hono";
import { REQUEST_ID } from "../bridges/protocol/tunnel.ts";
import { type Context, createContext, type Lifetime, logFault, newRequestId } from "../context.ts";
import type { Env } from "../env.ts";
import { ApiError, interruptionIn, unavailable } from "../errors.ts";
import { recordRequest } from "../metrics/requests.ts";
import { describeClient } from "./client.ts";
import { dispatch, noSuchPath } from "./dispatch.ts";
import { type Api, json, type OpenCall, type Route } from "./route.ts";

/** One request, which may be routed under two spellings, and what is found out about it on the way. */
interface Exchange {
  context: Context;
  api: Api;
  route: Route | undefined;
  /** Its `actor` is set once the caller is known. */
  call?: OpenCall;
}

type Incoming = HonoContext<{ Bindings: Exchange }>;

const REQUEST_ID_HEADERS = ["x-openstack-request-id", "openstack-request-id"];

const methodOf = ({ method }: Request) => (method === "HEAD" ? "GET" : method);

/** `routes` are all those of the request's path, so that a wrong method gets 405. */
function byMethod(api: Api, routes: Route[], call: OpenCall, exchange: Exchange): Promise<Response> {
  if (exchange.route) return dispatch(api, exchange.route, call);
  if (routes.length === 0) throw api.unknownPath?.(call.request) ?? noSuchPath();
  const allowed = routes.filter((each) => call.version >= (each.since ?? 0)).map((each) => each.method);
  if (allowed.length === 0) throw noSuchPath();
  if (api.wrongMethod) throw api.wrongMethod(call);
  const message = `The method ${methodOf(call.request)} is not allowed here.`;
  throw new ApiError(405, message, { Allow: allowed.join(", ") });
}

function toApiError(error: unknown, context: Context): ApiError {
  if (error instanceof ApiError) return error;
  logFault(context, error);
  const interruption = interruptionIn(error);
  if (interruption) return unavailable(interruption);
  return new ApiError(500, `An unexpected error occurred. The log has it under ${context.requestId}.`);
}

async function answer(
  apis: Api[],
  api: Api,
  prefix: string,
  routes: Route[],
  incoming: Incoming,
): Promise<Response> {
  const request = incoming.req.raw;
  const exchange = incoming.env;
  const { context } = exchange;
  const { requestId } = context;
  exchange.api = api;
  exchange.route = routes.find((each) => each.method === methodOf(request));
  const headers = new Map(REQUEST_ID_HEADERS.map((name) => [name, requestId]));
  let response: Response;
  try {
    const { url, address } = describeClient(request, context.env);
    const call: OpenCall = {
      ...context,
      request,
      url,
      address,
      base: url.origin + prefix,
      version: api.negotiate?.(request, headers) ?? 0,
      apis,
      param: (name) => incoming.req.param(name) ?? "",
    };
    exchange.call = call;
    response = (await api.intercept?.(call, headers)) ?? (await byMethod(api, routes, call, exchange));
  } catch (thrown) {
    const error = toApiError(thrown, context);
    response = json(api.errorBody(error), error.status, error.headers);
  }
  if (response.status !== 101) for (const [name, value] of headers) response.headers.set(name, value);
  return response;
}

/** The first API also answers for paths that belong to none. */
function createRouter(apis: [Api, ...Api[]]): Hono<{ Bindings: Exchange }> {
  const app = new Hono<{ Bindings: Exchange }>({ strict: false });
  const missing = (api: Api) => (incoming: Incoming) => answer(apis, api, "", [], incoming);

  for (const api of apis) {
    const prefixes = api.cataloguePrefix ? ["", api.cataloguePrefix] : [""];
    for (const path of new Set(api.routes.map((route) => route.path))) {
      const routes = api.routes.filter((route) => route.path === path);
      // Every API has a document at its catalogue URL, but only one can have `/`.
      for (const prefix of path === "/" && api !== apis[0] ? prefixes.slice(1) : prefixes) {
        app.all(`${prefix}${path}`.replace(/(.)\/$/, "$1"), (incoming) =>
          answer(apis, api, prefix, routes, incoming),
        );
      }
    }
    for (const root of [...api.roots, ...prefixes.slice(1)]) app.all(`${root}/*`, missing(api));
  }
  return app.notFound(missing(apis[0]));
}

export function createApp(apis: [Api, ...Api[]]) {
  const router = createRouter(apis);

  function begin(request: Request, env: Env, lifetime: Lifetime): Exchange {
    const sent = request.headers.get("X-OpenStack-Request-ID") ?? "";
    const globalRequestId = REQUEST_ID.test(sent) ? sent : undefined;
    const context = createContext(env, lifetime, { requestId: newRequestId(), globalRequestId, actor: null });
    return { context, api: apis[0], route: undefined };
  }

  async function route(request: Request, exchange: Exchange): Promise<Response> {
    for (const api of apis) {
      const canonical = api.canonicalUrl?.(request);
      if (canonical) return router.fetch(new Request(canonical, request), exchange);
      const url = api.preferredUrl?.(request);
      const response = url && (await router.fetch(new Request(url, request.clone()), exchange));
      if (response && response.status !== 404) return response;
    }
    return router.fetch(request, exchange);
  }

  return {
    async fetch(request: Request, env: Env, lifetime: Lifetime): Promise<Response> {
      const startedAt = Date.now();
      const exchange = begin(request, env, lifetime);
      const response = await route(request, exchange);
      const { context, call = context, api, route: matched } = exchange;
      recordRequest(call, {
        api,
        route: matched,
        method: request.method,
        status: response.status,
        startedAt,
      });
      return response;
    },
    /** For a request that Rackwire makes of itself, which is neither counted nor logged. */
    probe: (request: Request, env: Env, lifetime: Lifetime) => route(request, begin(request, env, lifetime)),
  };
}

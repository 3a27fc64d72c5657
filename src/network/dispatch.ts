/** Runs a route: in the Worker or, if it names a lock, under the mutex of that Network object. */
import { type Context, originOf } from "../context.ts";
import { type Settled, unwrap } from "../errors.ts";
import { readJson } from "../http/body.ts";
import type { Call } from "../http/route.ts";
import type { Caller } from "../identity/authenticate.ts";
import { placed } from "../placement.ts";
import { authorise } from "./conventions/authorising.ts";
import type { NetworkRoute, Session } from "./conventions/definition.ts";
import { routesOf } from "./conventions/endpoints.ts";
import { createRegistry } from "./conventions/registry.ts";
import { type NetworkRequest, openSession } from "./conventions/session.ts";
import { features } from "./features.ts";

const MAX_BODY_BYTES = 2 * 1024 * 1024;

export const registry = createRegistry(features);
export const networkRoutes = routesOf(registry);

export interface Answer {
  status: number;
  body: string;
}

export async function dispatch(route: NetworkRoute, call: Call): Promise<Response> {
  const names = route.path.match(/(?<=\/:)\w+/g) ?? [];
  const request: NetworkRequest = {
    method: route.method,
    path: route.path,
    origin: originOf(call),
    caller: call.caller,
    url: call.url.href,
    params: Object.fromEntries(names.map((name) => [name, call.param(name)])),
    body: route.method === "GET" ? undefined : await readJson(call.request, MAX_BODY_BYTES),
    ifMatch: call.request.headers.get("If-Match"),
  };
  const session = await openSession(call, registry, request);
  if (!route.targeted) authorise(session, route.policy, { project_id: call.caller.projectId });
  const lock = await route.lock?.(session);
  if (!lock) return route.handle(session);

  const settled: Settled<Answer> = JSON.parse(
    await placed(call.env, call.env.NETWORKS, lock).run(JSON.stringify(request)),
  );
  const { status, body } = unwrap(settled);
  return new Response(body || null, { status, headers: body ? { "Content-Type": "application/json" } : {} });
}

/** The Network object's side of `dispatch`. */
export async function runLocked(context: Context, request: NetworkRequest): Promise<Answer> {
  const route = networkRoutes.find(({ method, path }) => method === request.method && path === request.path);
  if (!route) throw new Error(`There is no route ${request.method} ${request.path}`);
  const response = await route.handle(await openSession(context, registry, request));
  return { status: response.status, body: await response.text() };
}

/** For work that is no request of this API. */
export const sessionFor = (context: Context, caller: Caller): Promise<Session> =>
  openSession(context, registry, {
    method: "PUT",
    path: "",
    origin: context,
    caller,
    url: "rackwire:",
    params: {},
    body: undefined,
    ifMatch: null,
  });

/** For what Rackwire does of its own accord, which no policy confines. */
export const ownSession = (context: Context): Promise<Session> =>
  sessionFor(context, { userId: "rackwire", projectId: null, credentials: "unrestricted" });

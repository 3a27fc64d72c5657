/** Routes are data: each says who may call it, so that none is open by accident and tests can walk them all. */
import type { Context } from "../context.ts";
import type { ApiError } from "../errors.ts";
import type { Caller } from "../identity/authenticate.ts";
import type { ApiDescription, Operation } from "../openapi/operation.ts";
import type { Access, Policed } from "../policy/access.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** One request, as any handler sees it. */
export interface OpenCall extends Context {
  request: Request;
  url: URL;
  /** The API's URL in the form that was asked: with its catalogue prefix, or without. */
  base: string;
  /** The negotiated microversion, in an API that has them. */
  version: number;
  /** The address that the request came from, if the platform tells. */
  address: string | null;
  param(name: string): string;
  /** Every API of this origin. */
  apis: Api[];
}

/** A request from a known caller. */
export interface Call extends OpenCall {
  caller: Caller;
  access: Access;
}

interface Endpoint {
  method: Method;
  /** As Hono writes them: `/v1/nodes/:node`. */
  path: string;
  /** The first microversion that has it. */
  since?: number;
  /**
   * The status in earlier versions, if not 404. Upstream is not consistent, and clients test for each.
   * With `handler`, the handler refuses those versions itself.
   */
  earlier?: 404 | 405 | 406 | "handler";
  /** For the OpenAPI document, unless its API's table of operations says it all. */
  describe?: (() => Operation) | undefined;
}

export interface GuardedRoute extends Endpoint {
  policy: string;
  open?: undefined;
  /** The rule needs the resource, so the handler applies it. Otherwise it is applied before the handler. */
  targeted?: true;
  handle(call: Call): Promise<Response>;
}

export interface OpenRoute extends Endpoint {
  /** Why no user's credentials are asked for. A `bridge` or `ramdisk` handler checks the bridge's own. */
  open: "public" | "bridge" | "ramdisk";
  handle(call: OpenCall): Promise<Response>;
}

export type Route = GuardedRoute | OpenRoute;

export interface Api extends Policed {
  /** Where it answers, as in `/v1`. Unknown paths below these get its own error body. */
  roots: string[];
  /** It answers under this prefix too, as in `/baremetal`. */
  cataloguePrefix?: string;
  /** The type under which the identity API's catalogue lists it, and its URL there if that is below the prefix. */
  service?: { type: string; name: string; path?: string };
  /** It serves callers who are signed in to no project, domain or system. */
  servesUnscoped?: true;
  routes: Route[];
  /** Its OpenAPI document. Without one, its routes are in the document of Rackwire's own API. */
  openapi?: ApiDescription;
  /** Finds out who is calling, if it has users or a challenge of its own. */
  identify?(call: OpenCall, route: GuardedRoute): Promise<Caller>;
  /** Picks the microversion, or throws. It may add headers, which errors carry too. */
  negotiate?(request: Request, responseHeaders: Map<string, string>): number;
  /** Another spelling of the request's URL, which is tried first. The URL as asked is tried if that is not found. */
  preferredUrl?(request: Request): URL | undefined;
  /** The spelling under which the request's URL is served, if it has another. */
  canonicalUrl?(request: Request): URL | undefined;
  /** Sees each request before its route. It may add headers, which errors carry too, or answer it. */
  intercept?(call: OpenCall, responseHeaders: Map<string, string>): Promise<Response | undefined>;
  /** The error for a path that no route has, if not 404. */
  unknownPath?(request: Request): ApiError | undefined;
  /** The error for a method that a path lacks, if not 405. */
  wrongMethod?(call: OpenCall): ApiError;
  errorBody(error: ApiError): unknown;
}

export const json = (body: unknown, status = 200, headers: Record<string, string> = {}): Response =>
  new Response(JSON.stringify(body), { status, headers: { "Content-Type": "application/json", ...headers } });

export const empty = (status: number, headers: Record<string, string> = {}): Response =>
  new Response(null, { status, headers });

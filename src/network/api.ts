/** The Neutron API: its route table, version documents and error body. */

import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import type { Operations } from "../openapi/operation.ts";
import { cors } from "./conventions/cors.ts";
import { errorBody } from "./conventions/errors.ts";
import { resourceOperations, versionOperations } from "./described-routes.ts";
import { dispatch, networkRoutes, registry } from "./dispatch.ts";
import { networkRules } from "./policy.ts";

const ROOT = "/v2.0";
const JSON_SUFFIX = /(?<=^(?:\/networking)?\/v2\.0\/.+)\.json\/*$/;

const self = (href: string) => [{ rel: "self", href }];

const versions = async ({ base }: OpenCall) =>
  json({ versions: [{ id: "v2.0", status: "CURRENT", links: self(`${base}${ROOT}/`) }] });

const coreResources = async ({ base }: OpenCall) =>
  json({
    resources: ["network", "subnet", "subnetpool", "port"].map((name) => ({
      name,
      collection: `${name}s`,
      links: self(`${base}${ROOT}/${name}s`),
    })),
  });

/** A path with dashes answers with underscores too. */
const spellings = (path: string) => [...new Set([path, path.replaceAll("-", "_")])];

const resourceRoutes = networkRoutes.flatMap((route) =>
  spellings(route.path).map(
    (path): Route => ({
      method: route.method,
      path: ROOT + path,
      policy: route.policy,
      targeted: true,
      handle: (call) => dispatch(route, call),
    }),
  ),
);

function operations(): Operations {
  const described = resourceOperations(registry);
  const all: Operations = versionOperations();
  for (const { method, path } of networkRoutes) {
    const operation = described[`${method} ${path}`];
    const [usual, other] = spellings(ROOT + path);
    all[`${method} ${usual}`] = { ...operation };
    if (other)
      all[`${method} ${other}`] = { ...operation, spelling: `${operation?.spelling ?? ""}Underscored` };
  }
  return all;
}

function withoutJsonSuffix(request: Request): URL | undefined {
  if (!request.url.includes(".json")) return undefined;
  const url = new URL(request.url);
  if (!JSON_SUFFIX.test(url.pathname)) return undefined;
  url.pathname = url.pathname.replace(JSON_SUFFIX, "");
  return url;
}

export const networkApi: Api = {
  roots: [ROOT],
  cataloguePrefix: "/networking",
  service: { type: "network", name: "neutron" },
  routes: [
    { method: "GET", path: "/", open: "public", handle: versions },
    { method: "GET", path: ROOT, open: "public", handle: coreResources },
    ...resourceRoutes,
  ],
  openapi: {
    name: "network",
    title: "Rackwire network API (Neutron)",
    version: "2.0",
    description:
      "Networks, and what is on them. A filter that is given several times finds what has any of its values. An operation with `x-alias-of` is another spelling of the one that it names.",
    tags: { policies: "qos" },
    operations,
  },
  rules: networkRules,
  canonicalUrl: withoutJsonSuffix,
  intercept: cors,
  errorBody,
};

/** The Neutron API: its route table, version documents and error body. */
import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import { cors } from "./conventions/cors.ts";
import { errorBody } from "./conventions/errors.ts";
import { dispatch, networkRoutes } from "./dispatch.ts";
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
const resourceRoutes = networkRoutes.flatMap((route) =>
  [...new Set([route.path, route.path.replaceAll("-", "_")])].map(
    (path): Route => ({
      method: route.method,
      path: ROOT + path,
      policy: route.policy,
      targeted: true,
      handle: (call) => dispatch(route, call),
    }),
  ),
);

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
  rules: networkRules,
  canonicalUrl: withoutJsonSuffix,
  intercept: cors,
  errorBody,
};

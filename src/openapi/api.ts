/** Serves the OpenAPI documents. Each is built when an isolate is first asked for it. */

import { notFound } from "../errors.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { type Api, json, type OpenCall, type Route } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { buildDocument } from "./document.ts";
import { type ApiDescription, ok } from "./operation.ts";
import { ownDescription } from "./own-routes.ts";
import * as s from "./shapes.ts";

const PATH = "/rackwire/v1/openapi";

interface Subject extends Pick<Api, "routes" | "errorBody" | "cataloguePrefix"> {
  openapi: ApiDescription;
}

/** The uplink is the bridge's own protocol, and the console's files are no API. */
const isForClients = ({ open, path }: Route) => open !== "bridge" && !path.startsWith("/console");

function subjectsOf(apis: Api[]): Subject[] {
  const own = apis.filter((api) => !api.openapi).flatMap((api) => api.routes.filter(isForClients));
  return [
    ...apis.flatMap(({ openapi, ...api }) => (openapi ? { ...api, openapi } : [])),
    { openapi: ownDescription, routes: own, errorBody: ownErrorBody },
  ];
}

async function index({ apis, base }: OpenCall): Promise<Response> {
  const documents = subjectsOf(apis).map(({ openapi: { name, title, version } }) => ({
    name,
    title,
    version,
    url: `${base}${PATH}/${name}.json`,
  }));
  return json({ documents });
}

/** As text, which takes less memory and is not written out again for each request. */
const built = new Map<string, string>();

async function document({ apis, base, param }: OpenCall): Promise<Response> {
  const subjects = subjectsOf(apis);
  const fileOf = ({ openapi }: Subject) => `${openapi.name}.json`;
  const subject = subjects.find((each) => fileOf(each) === param("document"));
  if (!subject) throw notFound(`The documents are ${subjects.map(fileOf).join(", ")}.`);
  const { openapi, routes, errorBody, cataloguePrefix = "" } = subject;
  const text = built.get(openapi.name) ?? JSON.stringify(buildDocument(openapi, routes, errorBody));
  built.set(openapi.name, text);
  // The origin is the one thing that depends on the request.
  const servers = JSON.stringify([{ url: base + cataloguePrefix }]);
  return new Response(`${text.slice(0, -1)},"servers":${servers}}`, {
    headers: { "Content-Type": "application/json" },
  });
}

export const openapiApi: Api = {
  roots: [],
  routes: [
    {
      method: "GET",
      path: PATH,
      open: "public",
      handle: index,
      describe: () =>
        ok(
          "List OpenAPI documents",
          s.object({ documents: s.list(s.object(s.each("name title version url", s.text))) }),
        ),
    },
    {
      method: "GET",
      path: `${PATH}/:document`,
      open: "public",
      handle: document,
      describe: () => ok("Show an OpenAPI document", s.noted("An OpenAPI 3.1 document.", s.dictionary)),
    },
  ],
  rules: defineRules([]),
  errorBody: ownErrorBody,
};

/** Builds an OpenAPI 3.1 document from route tables. */

import { ApiError } from "../errors.ts";
import type { Api, Route } from "../http/route.ts";
import { IDEMPOTENCY_HEADER } from "../idempotency/once.ts";
import type { JsonObject } from "../json.ts";
import { Components } from "./components.ts";
import { type ApiDescription, type Operation, typeName } from "./operation.ts";
import * as s from "./shapes.ts";

const JSON_TYPE = "application/json";
const STATUS_TEXTS: Record<string, string> = {
  101: "Switching Protocols",
  200: "OK",
  201: "Created",
  202: "Accepted",
  204: "No Content",
  300: "Multiple Choices",
};

const SECURITY_SCHEMES = {
  token: { type: "apiKey", in: "header", name: "X-Auth-Token", description: "From `POST /v3/auth/tokens`." },
  basic: { type: "http", scheme: "basic" },
  bridge: {
    type: "http",
    scheme: "bearer",
    description: "The token of the bridge that relays for a ramdisk.",
  },
};

const IDEMPOTENCY_KEY = s.noted(
  "A repeat of the request with the same key gets the first answer again, and changes nothing.",
  { ...s.text, minLength: 1, maxLength: 255 },
);

function securityOf({ open }: Route): JsonObject[] {
  if (!open) return [{ token: [] }, { basic: [] }];
  // A setting opens the ramdisk's routes to all.
  return open === "public" ? [] : [{ bridge: [] }, {}];
}

/** "Set a node's power state" is `setNodePowerState`. */
const idOf = (summary: string): string =>
  typeName(summary.toLowerCase().replace(/'s\b|\b(an?|the)\b/g, "")).replace(/^./, (first) =>
    first.toLowerCase(),
  );

function tagOf({ tags = {} }: ApiDescription, path: string): string {
  const word = path.replace(/^(\/rackwire)?(\/v?\d[\d.]*)?\/?/, "").replace(/\/.*/, "");
  return tags[word] ?? (word.replace(/[-_]/g, " ") || "versions");
}

function parametersIn(place: string, { refer }: Components, all: s.Schema | undefined) {
  return Object.entries(all?.properties ?? {}).map(
    ([name, { description, "x-since": since, ...schema }]) => ({
      name,
      in: place,
      description,
      required: all?.required?.includes(name) || undefined,
      schema: refer(schema),
      "x-since": since,
    }),
  );
}

function responsesOf({ answers, mediaType = JSON_TYPE, answerHeaders }: Operation, { refer }: Components) {
  const error = { $ref: "#/components/responses/Error" };
  const successes = s.mapValues(answers, (schema: s.Schema | null, status) => ({
    description: STATUS_TEXTS[status],
    headers:
      answerHeaders && s.mapValues(answerHeaders, ({ description, ...schema }) => ({ description, schema })),
    content: schema ? { [mediaType]: { schema: refer(schema) } } : undefined,
  }));
  return { ...successes, "4XX": error, "5XX": error };
}

function operationObject(api: ApiDescription, route: Route, operation: Operation, components: Components) {
  const { summary, description, spelling, body, optionalBody } = operation;
  const inPath = s.each(route.path.match(/(?<=\/:)\w+/g) ?? [], s.text);
  // A key is its sender's own, so it needs a known caller.
  const isKeyed = route.method !== "GET" && !route.open;
  const shared = [...Object.keys(api.headers ?? {}), ...(isKeyed ? [IDEMPOTENCY_HEADER] : [])];
  const needsNothing = body?.type === "object" && !body.required?.length;
  return {
    operationId: idOf(summary) + (spelling ?? ""),
    summary,
    description,
    tags: [tagOf(api, route.path)],
    security: securityOf(route),
    parameters: [
      ...parametersIn("path", components, s.object(inPath)),
      ...parametersIn("query", components, operation.query),
      ...parametersIn("header", components, operation.headers),
      ...shared.map((name) => ({ $ref: `#/components/parameters/${name}` })),
    ],
    requestBody: body && {
      required: !optionalBody && !needsNothing,
      content: { [JSON_TYPE]: { schema: components.refer(body) } },
    },
    responses: responsesOf(operation, components),
    "x-policy": route.open ? undefined : route.policy,
    "x-since": route.since && route.since > 1 ? `1.${route.since}` : undefined,
    "x-alias-of": spelling ? idOf(summary) : undefined,
  };
}

/** The document, but for its `servers`. A route that nothing describes is left out, which a test catches. */
export function buildDocument(api: ApiDescription, routes: Route[], errorBody: Api["errorBody"]): JsonObject {
  const components = new Components();
  const table = api.operations();
  const paths: Record<string, JsonObject> = {};
  const tags = new Set<string>();
  for (const route of routes) {
    const { summary, answers, ...rest } = {
      ...route.describe?.(),
      ...table[`${route.method} ${route.path}`],
    };
    if (!summary || !answers) continue;
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    const operation = operationObject(api, route, { summary, answers, ...rest }, components);
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation };
    tags.add(tagOf(api, route.path));
  }
  const headers = parametersIn(
    "header",
    components,
    s.some({ ...api.headers, [IDEMPOTENCY_HEADER]: IDEMPOTENCY_KEY }),
  );
  const error = s.named("Error", s.like(errorBody(new ApiError(400, ""))));
  return {
    openapi: "3.1.0",
    info: { title: api.title, version: api.version, description: api.description },
    tags: [...tags].sort().map((name) => ({ name })),
    paths,
    components: {
      responses: {
        Error: { description: "An error", content: { [JSON_TYPE]: { schema: components.refer(error) } } },
      },
      parameters: Object.fromEntries(headers.map((header) => [header.name, header])),
      securitySchemes: SECURITY_SCHEMES,
      schemas: components.schemas,
    },
  };
}

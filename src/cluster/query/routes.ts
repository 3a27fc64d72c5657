import * as v from "valibot";
import { ApiError, invalid } from "../../errors.ts";
import type { Call, Method, Route } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { flagInQuery } from "../conventions/arguments.ts";
import { queryText, readValue } from "../conventions/request.ts";
import { opcodeRoute, route } from "../conventions/route.ts";
import { definitions, runQuery } from "./answers.ts";
import { exportSource } from "./exports.ts";
import type { Source } from "./field.ts";
import { filterRuleSource } from "./filter-rules.ts";
import { groupSource } from "./groups.ts";
import { queryInstanceData } from "./instance-info.ts";
import { instanceSource } from "./instances.ts";
import { jobSource } from "./jobs.ts";
import { listRoutes } from "./lists.ts";
import { lockSource } from "./locks.ts";
import { networkSource } from "./networks.ts";
import { nodeSource } from "./nodes.ts";

const MOST_FIELDS = 1000;

export const SOURCES = new Map<string, Source<unknown>>([
  ["export", exportSource],
  ["filter", filterRuleSource],
  ["group", groupSource],
  ["instance", instanceSource],
  ["job", jobSource],
  ["lock", lockSource],
  ["network", networkSource],
  ["node", nodeSource],
]);

function sourceOf(call: Call): Source<unknown> {
  const source = SOURCES.get(call.param("resource"));
  if (source) return source;
  throw new ApiError(404, `The resources that can be queried are ${[...SOURCES.keys()].join(", ")}`);
}

const fieldNames = v.pipe(v.array(v.string()), v.maxLength(MOST_FIELDS));

function checked(names: unknown): string[] {
  if (v.is(fieldNames, names)) return names;
  throw invalid(`The 'fields' parameter should be a list of at most ${MOST_FIELDS} names`);
}

const fieldsInUrl = (call: Call) =>
  queryText(call, "fields")
    ?.split(",")
    .map((name) => name.trim());

const queryRoute = (method: Method, request: (body: unknown) => JsonObject): Route => ({
  method,
  path: "/2/query/:resource",
  policy: "cluster:read",
  async handle(call) {
    const { fields = fieldsInUrl(call), qfilter, filter } = request(await readValue(call));
    if (fields === undefined) throw invalid("Missing 'fields' query argument");
    return runQuery(call, sourceOf(call), checked(fields), qfilter ?? filter);
  },
});

export const queryRoutes: Route[] = [
  ...listRoutes,
  queryRoute("GET", () => ({})),
  queryRoute("PUT", (body) => {
    if (isJsonObject(body)) return body;
    throw invalid("Body contents: a dictionary is expected");
  }),
  route("GET", "/2/query/:resource/fields", (call) => {
    const names = fieldsInUrl(call);
    return { fields: definitions(sourceOf(call), names && checked(names)) };
  }),
  opcodeRoute("GET", "/2/instances/:name/info", queryInstanceData, {
    summary: "Query an instance's details",
    bodiless: true,
    fixed: { instances: { read: (call) => [call.param("name")] }, static: flagInQuery("static") },
  }),
];

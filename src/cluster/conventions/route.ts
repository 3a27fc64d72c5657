/** A route of this API answers with a bare JSON value. Most submit one opcode, and answer with the job's id. */

import { invalid } from "../../errors.ts";
import { type Call, type GuardedRoute, json, type Method } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { type Operation, ok } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { submitJob } from "../jobs/cluster-object.ts";
import { fillOpcode, type Opcode, type OpInput, reasonEntry } from "../jobs/opcode.ts";
import type { Argument } from "./arguments.ts";
import { jobId, jobQuery, parametersOf, scheduling } from "./description.ts";
import { asDictionary, queryFlag, queryText, readValue } from "./request.ts";

/** Any signed-in user of the users file has the first; `read` gives the second too, and `write` all three. */
export type Right = "list" | "read" | "write";

export function route(
  method: Method,
  path: string,
  answer: (call: Call, body: unknown) => unknown,
  right: Right = method === "GET" ? "list" : "write",
): GuardedRoute {
  return {
    method,
    path,
    policy: `cluster:${right}`,
    handle: async (call) => json((await answer(call, await readValue(call))) ?? null),
  };
}

const IRREGULAR_NAMES: Record<string, string> = {
  "/2/modify": "cluster_modify",
  "/2/redistribute-config": "redist_config",
};

/** `/2/instances/:name/startup` is upstream's `instances_name_startup`. Filter rules can match on it. */
const resourceName = (path: string) =>
  IRREGULAR_NAMES[path] ??
  path
    .slice(3)
    .replace(/:\w+/, "name")
    .replace(/\/:\w+/, "")
    .replace(/[/-]/g, "_");

export function reasonTrail(call: Call, path: string) {
  const given = queryText(call, "reason");
  return [
    ...(given ? [reasonEntry("gnt:user", given)] : []),
    reasonEntry(`gnt:library:rlib2:${resourceName(path)}`, ""),
  ];
}

interface Filling {
  /** For the OpenAPI document. */
  summary: string;
  /** The parameters that the path and the query fix. The body may not set them. */
  fixed?: Record<string, Argument>;
  /** The body holds none of the parameters. */
  bodiless?: true;
  /** The parameters in the body, if they are not the body itself. */
  given?(body: unknown, call: Call): unknown;
  /** Old names, and their new ones. */
  renamed?: Record<string, string>;
  /** What the OpenAPI document says otherwise, on account of `given`. */
  amend?(usual: { body: s.Schema; query: s.Schema }): Partial<Operation>;
  right?: Right;
}

export function withNewNames(given: JsonObject, renamed: Record<string, string>): JsonObject {
  for (const [old, name] of Object.entries(renamed)) {
    if (Object.hasOwn(given, old) && Object.hasOwn(given, name))
      throw invalid(`Parameter '${old}' was renamed to '${name}', but both are specified`);
  }
  const newName = (name: string) => (Object.hasOwn(renamed, name) ? renamed[name] : name);
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [newName(name), value]));
}

function fill(call: Call, path: string, opcode: Opcode, filling: Filling, body: unknown): OpInput {
  const own = filling.given ? filling.given(body, call) : body;
  const given = filling.bodiless ? {} : withNewNames(asDictionary(own), { ...filling.renamed });
  const fixed = {
    ...s.mapValues(filling.fixed ?? {}, ({ read }) => read(call)),
    reason: reasonTrail(call, path),
  };
  const overwritten = Object.keys(fixed).filter((name) => Object.hasOwn(given, name));
  if (overwritten.length > 0) throw invalid(`Can't overwrite static parameters ${overwritten.join(", ")}`);
  // Upstream ignores `dry-run` on some routes, and so does what was only to be tried.
  const dryRun = queryFlag(call, "dry-run") && { dry_run: true };
  // Even a route that has no use for the body takes these from it.
  const { depends, priority } = isJsonObject(body) ? body : {};
  return fillOpcode(opcode, { depends, priority, ...given, ...fixed, ...dryRun });
}

function describe(method: Method, opcode: Opcode, { summary, fixed = {}, ...filling }: Filling): Operation {
  const query = jobQuery(opcode, fixed);
  const body = filling.bodiless ? scheduling() : parametersOf(opcode, Object.keys(fixed), filling.renamed);
  return ok(summary, jobId, {
    description: `Submits \`${opcode.id}\` as a job.`,
    query,
    ...(method !== "GET" && { body }),
    ...filling.amend?.({ body, query }),
  });
}

export const opcodeRoute = (
  method: Method,
  path: string,
  opcode: Opcode,
  filling: Filling,
): GuardedRoute => ({
  ...route(
    method,
    path,
    (call, body) => submitJob(call, [fill(call, path, opcode, filling, body)]),
    filling.right,
  ),
  describe: () => describe(method, opcode, filling),
});

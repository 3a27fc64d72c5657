/** A request's named arguments, from its query or its body, each with the version that brought it. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput, readJson } from "../../http/body.ts";
import type { GuardedRoute, OpenCall } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { requireVersion } from "./versions.ts";

export interface Argument<Value = unknown> {
  schema: v.GenericSchema<unknown, Value>;
  since?: number;
}

type Arguments = Record<string, Argument>;
export type Given<Known extends Arguments> = { [Name in keyof Known]?: v.InferOutput<Known[Name]["schema"]> };

/** Null counts as absent, as it does upstream. */
function parseArguments<Known extends Arguments>(
  call: OpenCall,
  known: Known,
  given: JsonObject,
): Given<Known> {
  const parsed: JsonObject = {};
  for (const [name, value] of Object.entries(given)) {
    const argument = Object.hasOwn(known, name) ? known[name] : undefined;
    if (!argument) throw invalid(`Unexpected arguments: ${name}`);
    if (value === null) continue;
    requireVersion(call, argument.since);
    parsed[name] = parseInput(argument.schema, value, name);
  }
  // Each value has just passed the schema of its name.
  return parsed as Given<Known>;
}

export const queryArguments = <Known extends Arguments>(call: OpenCall, known: Known): Given<Known> =>
  parseArguments(call, known, Object.fromEntries(call.url.searchParams));

/** For a route that takes no query arguments, and so refuses them. */
export const withoutQuery = (route: GuardedRoute): GuardedRoute => ({
  ...route,
  async handle(call) {
    queryArguments(call, {});
    return route.handle(call);
  },
});

/** Upstream takes an action's arguments from the query and the body alike. */
export async function actionArguments<Known extends Arguments>(
  call: OpenCall,
  known: Known,
  maxBytes?: number,
) {
  const body = (await readJson(call.request, maxBytes)) ?? {};
  if (!isJsonObject(body)) throw invalid("The request body must be a JSON object.");
  return parseArguments(call, known, { ...Object.fromEntries(call.url.searchParams), ...body });
}

export function mandatory<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw invalid(`Missing mandatory parameter: ${name}`);
  return value;
}

export const anyText: Argument<string> = { schema: v.string() };

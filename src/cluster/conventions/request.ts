/** Reads a request as upstream does. */
import { ApiError, invalid } from "../../errors.ts";
import { readJson } from "../../http/body.ts";
import type { OpenCall } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";

/** Undefined if there is no body. */
export async function readValue({ request }: OpenCall): Promise<unknown> {
  const isJson = request.headers.get("Content-Type")?.toLowerCase() === "application/json";
  const unsupported = () => new ApiError(415, "Unsupported Media Type");
  const body = await readJson(request).catch((error) => {
    if (!(error instanceof ApiError) || error.status === 413) throw error;
    throw isJson ? invalid("Unable to parse JSON data") : unsupported();
  });
  if (body === undefined) return undefined;
  if (!isJson) throw unsupported();
  // Opcodes compute with their numbers, and keep none as it was typed.
  return JSON.parse(JSON.stringify(body));
}

export function asDictionary(body: unknown): JsonObject {
  if (body === undefined || body === null) return {};
  if (!isJsonObject(body)) throw invalid("Body contents: a dictionary is expected");
  return body;
}

/** Upstream drops arguments that are empty. */
export const queryTexts = ({ url }: OpenCall, name: string): string[] =>
  url.searchParams.getAll(name).filter(Boolean);

export const queryText = (call: OpenCall, name: string): string | undefined => queryTexts(call, name)[0];

export function queryFlag(call: OpenCall, name: string, initial = false): boolean {
  const text = queryText(call, name);
  if (text === undefined) return initial;
  if (!/^\s*[-+]?\d+\s*$/.test(text)) throw invalid(`Invalid value for the '${name}' parameter`);
  return Number(text) !== 0;
}

/** Where a route finds the parameters of its opcode that the body may not set. */
import { invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { Schema } from "../../openapi/shapes.ts";
import { queryFlag, queryText } from "./request.ts";

export interface Argument {
  read(call: Call): unknown;
  /** The query parameter that it reads. That has the schema of the opcode's, unless it has its own. */
  query?: { name: string; schema?: Schema; required?: true };
}

export const QUERY_FLAG: Schema = { type: "integer", description: "1 for yes, 0 for no." };

export const nameInPath: Argument = { read: (call) => call.param("name") };
export const ofInstance = { instance_name: nameInPath };
export const ofNode = { node_name: nameInPath };

export const flagInQuery = (name: string): Argument => ({
  read: (call) => queryFlag(call, name),
  query: { name, schema: QUERY_FLAG },
});

export const textInQuery = (name: string, initial?: string | null): Argument => ({
  read: (call) => queryText(call, name) ?? initial,
  query: { name },
});

export const requiredInQuery = (name: string, convert = (text: string): unknown => text): Argument => ({
  read(call) {
    const text = queryText(call, name);
    if (text === undefined) throw invalid(`Missing the required '${name}' parameter`);
    return convert(text);
  },
  query: { name, schema: { type: "string" }, required: true },
});

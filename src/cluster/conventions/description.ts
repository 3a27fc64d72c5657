/** The OpenAPI description of a route that submits a job, from its opcode's parameters. */
import * as v from "valibot";
import { inputOf } from "../../openapi/conversion.ts";
import * as s from "../../openapi/shapes.ts";
import { everyOpcode, type Opcode } from "../jobs/opcode.ts";
import { type Argument, QUERY_FLAG } from "./arguments.ts";

export const jobId = s.named(
  "JobId",
  s.noted("The job's id. `GET /2/jobs/{id}` tells how it goes.", s.integer),
);

/** `fixed` are left out. A parameter that has an old name can be given under either. */
export function parametersOf(
  { params }: Opcode,
  fixed: string[],
  renamed: Record<string, string> = {},
): s.Schema {
  let all = s.closed(s.without(inputOf(v.object({ ...params, ...everyOpcode })), "reason", ...fixed));
  for (const [old, name] of Object.entries(renamed)) {
    const { [name]: schema = s.anything } = all.properties ?? {};
    const own = all.required?.includes(name)
      ? s.noted(`Required, unless \`${old}\` is given.`, schema)
      : schema;
    all = s.extended(all, {}, { [name]: own, [old]: s.noted(`Another name for \`${name}\`.`, schema) });
  }
  return all;
}

export function jobQuery({ params }: Opcode, fixed: Record<string, Argument>): s.Schema {
  let all = s.some({ "dry-run": QUERY_FLAG, reason: s.noted("For the job's reason trail.", s.text) });
  for (const [parameter, { query }] of Object.entries(fixed)) {
    if (!query) continue;
    const values = params[parameter] && inputOf(params[parameter]).enum?.filter((each) => each !== null);
    const own = { [query.name]: query.schema ?? (values ? s.among(values.map(String)) : s.text) };
    all = query.required ? s.extended(all, own) : s.extended(all, {}, own);
  }
  return all;
}

/** Even a route that has no use for the body takes these from it. */
export const scheduling = (): s.Schema => inputOf(v.pick(v.object(everyOpcode), ["depends", "priority"]));

import { invalid } from "../../errors.ts";
import type { Route } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import { ofInstance } from "../conventions/arguments.ts";
import { parametersOf } from "../conventions/description.ts";
import { asDictionary } from "../conventions/request.ts";
import { opcodeRoute, withNewNames } from "../conventions/route.ts";
import { fillOpcode } from "../jobs/opcode.ts";
import { createInstance } from "./create.ts";
import { OLD_CREATE_NAMES } from "./create-params.ts";
import { modifyInstance } from "./modify.ts";
import { allocateInstances } from "./multi-alloc.ts";
import { removeInstance } from "./remove.ts";

function versionOne(body: unknown) {
  const { __version__: version = 0, ...params } = asDictionary(body);
  if (version === 0) throw invalid("Instance creation request version 0 is no longer supported");
  if (version !== 1) throw invalid(`Unsupported request data version ${JSON.stringify(version)}`);
  return params;
}

function withFilledInstances(body: unknown) {
  const { instances, ...params } = asDictionary(body);
  if (!Array.isArray(instances)) throw invalid("Request is missing required 'instances' field in body");
  const fill = (given: unknown) =>
    fillOpcode(createInstance, withNewNames(asDictionary(given), OLD_CREATE_NAMES));
  return { ...params, instances: instances.map(fill) };
}

export const instanceRoutes: Route[] = [
  opcodeRoute("POST", "/2/instances", createInstance, {
    summary: "Create an instance",
    given: versionOne,
    renamed: OLD_CREATE_NAMES,
    amend: ({ body }) => ({ body: s.extended(body, { __version__: { ...s.integer, enum: [1] } }) }),
  }),
  opcodeRoute("POST", "/2/instances-multi-alloc", allocateInstances, {
    summary: "Create several instances",
    given: withFilledInstances,
    amend: ({ body }) => ({
      body: s.extended(body, { instances: s.list(parametersOf(createInstance, [], OLD_CREATE_NAMES)) }),
    }),
  }),
  opcodeRoute("PUT", "/2/instances/:name/modify", modifyInstance, {
    summary: "Modify an instance",
    fixed: ofInstance,
    renamed: { custom_beparams: "beparams", custom_hvparams: "hvparams" },
  }),
  opcodeRoute("DELETE", "/2/instances/:name", removeInstance, {
    summary: "Delete an instance",
    fixed: ofInstance,
  }),
];

import { ironicImporter } from "../baremetal/interface.ts";
import { ganetiImporter } from "../cluster/interface.ts";
import { parseInput, readJson } from "../http/body.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { type Api, json, type Route } from "../http/route.ts";
import { keystoneImporter } from "../identity/interface.ts";
import { neutronImporter } from "../network/interface.ts";
import { answerOf, inputOf } from "../openapi/conversion.ts";
import { ok, typeName } from "../openapi/operation.ts";
import { defineRules } from "../policy/access.ts";
import {
  batchAnswer,
  IMPORT_PATH,
  importBatch,
  MAX_BATCH_BYTES,
  SOURCES,
  type SourceName,
} from "./batch-schema.ts";
import { runBatch } from "./importing.ts";
import type { Importer } from "./interface.ts";

const importers: Record<SourceName, Importer> = {
  ironic: ironicImporter,
  neutron: neutronImporter,
  ganeti: ganetiImporter,
  keystone: keystoneImporter,
};

const routeFor = (source: SourceName): Route => ({
  method: "POST",
  path: `${IMPORT_PATH}/${source}`,
  policy: "rackwire:import:create",
  describe: () =>
    ok(`Import from ${typeName(source)}`, answerOf(batchAnswer), {
      description: `One batch of \`rackwire import\`. Its kinds: ${Object.keys(importers[source].kinds).join(", ")}.`,
      body: inputOf(importBatch),
    }),
  async handle(call) {
    const batch = parseInput(importBatch, await readJson(call.request, MAX_BATCH_BYTES), "request body");
    return json(await runBatch(call, importers[source], batch));
  },
});

export const importsApi: Api = {
  roots: [],
  routes: SOURCES.map(routeFor),
  rules: defineRules([{ rule: "role:admin and system_scope:all", names: ["rackwire:import:create"] }]),
  errorBody: ownErrorBody,
};

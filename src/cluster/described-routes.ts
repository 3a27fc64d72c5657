/** The OpenAPI description of the routes that are neither one opcode nor a list of query fields. */
import { inputOf } from "../openapi/conversion.ts";
import { type Operations, ok } from "../openapi/operation.ts";
import * as s from "../openapi/shapes.ts";
import { CLUSTER_DEFAULTS, FIXED_SETTINGS } from "./config/config-schema.ts";
import { VERSIONS } from "./config/info.ts";
import { QUERY_FLAG } from "./conventions/arguments.ts";
import { jobId, jobQuery, parametersOf } from "./conventions/description.ts";
import { ruleRequest } from "./filters/rule-request.ts";
import { lastSeen } from "./jobs/watching.ts";
import { FLAGS_OF_ROLE } from "./nodes/routes.ts";
import { reinstallInstance } from "./os/reinstall.ts";
import { jobStatus, KINDS, moment, otherFields, parameterSets } from "./query/description.ts";
import { SOURCES } from "./query/routes.ts";

function clusterInfo(): s.Schema {
  const sets = parameterSets();
  const defaults = s.like({ ...VERSIONS, ...FIXED_SETTINGS, ...CLUSTER_DEFAULTS });
  return s.named(
    "Cluster",
    s.extended(s.without(defaults, "hv_state", "disk_state"), {
      ...s.each("uuid name default_hypervisor ssh_key_type", s.text),
      ...s.each("master volume_group_name vg_name drbd_usermode_helper drbd_helper", s.orNull(s.text)),
      ...s.each("tags architecture compression_tools reserved_lvs hidden_os blacklisted_os", s.texts),
      ...s.each("ctime mtime", s.number),
      ...s.each("primary_ip_version ssh_key_bits", s.integer),
      ...s.each("hvparams diskparams osparams", sets.byKind),
      os_hvp: s.map(sets.byKind),
      beparams: s.object({ default: sets.backend }),
      nicparams: s.object({ default: sets.nic }),
      ndparams: sets.node,
      ipolicy: sets.policy,
      uid_pool: s.list(s.tuple(s.integer, s.integer)),
      modify_ssh_setup: s.flag,
    }),
  );
}

function jobs(): Operations {
  const { ops = s.anything, opstatus = s.anything } = otherFields();
  const log = s.list(
    s.named("LogEntry", s.noted("Serial, time, type and text.", s.tuple(s.integer, moment, s.text, s.text))),
  );
  const job = s.named(
    "Job",
    s.object({
      id: s.integer,
      status: jobStatus,
      ops,
      opstatus,
      summary: s.texts,
      ...s.each("received_ts start_ts end_ts", s.orNull(moment)),
      oplog: s.list(log),
      opresult: s.noted("Each opcode's result, or its error.", s.list(s.anything)),
    }),
  );
  return {
    "GET /2/jobs/:id": ok("Show a job", job),
    "GET /2/jobs/:id/wait": ok(
      "Wait for a job",
      s.orNull(s.object({ job_info: s.list(s.anything), log_entries: log })),
      {
        description:
          "Answers once the job differs from what the body says was last seen, or with null after 10 seconds.",
        body: inputOf(lastSeen),
      },
    ),
    "DELETE /2/jobs/:id": ok(
      "Cancel a job",
      s.noted("Whether it was cancelled, and a message.", s.tuple(s.flag, s.text)),
    ),
  };
}

function filters(): Operations {
  const body = s.named("FilterRequest", inputOf(ruleRequest));
  const { reason = s.anything, ...settings } = body.properties ?? {};
  const rule = s.named(
    "Filter",
    s.object({ ...settings, uuid: s.text, watermark: s.integer, reason_trail: reason }),
  );
  const uuid = s.noted("The rule's UUID.", s.text);
  return {
    "GET /2/filters": ok("List filters", s.list(s.either(rule, s.object(s.each("uuid uri", s.text)))), {
      query: s.some({ bulk: QUERY_FLAG }),
    }),
    "POST /2/filters": ok("Create a filter", uuid, { body }),
    "GET /2/filters/:uuid": ok("Show a filter", rule),
    "PUT /2/filters/:uuid": ok("Replace a filter", uuid, { body }),
    "DELETE /2/filters/:uuid": ok("Delete a filter", s.nothing),
  };
}

function queries(): Operations {
  const definition = s.object({ ...s.each("name title doc", s.text), kind: s.among(Object.keys(KINDS)) });
  const fields = s.list(s.named("FieldDefinition", definition));
  const cell = s.noted(
    "A status, which is 0 if there is a value, and the value.",
    s.tuple(s.integer, s.anything),
  );
  const result = s.named("QueryResult", s.object({ fields, data: s.list(s.list(cell)) }));
  const inUrl = { fields: s.noted("With commas between them.", s.text) };
  const filter = s.noted('An expression, as `["=", "name", "web1"]`.', s.orNull(s.list(s.anything)));
  const description = `The resource is one of ${[...SOURCES.keys()].join(", ")}.`;
  return {
    "GET /2/query/:resource": ok("Query a resource", result, { description, query: s.object(inUrl) }),
    "PUT /2/query/:resource": ok("Query a resource with a filter", result, {
      description,
      query: s.some(inUrl),
      body: s.some({ fields: s.texts, qfilter: filter, filter }),
    }),
    "GET /2/query/:resource/fields": ok("List a resource's fields", s.object({ fields }), {
      description,
      query: s.some(inUrl),
    }),
  };
}

export const clusterOperations = (): Operations => ({
  ...jobs(),
  ...filters(),
  ...queries(),
  "GET /version": ok("Show the version", s.integer),
  "GET /2": ok("Show the root", s.nothing),
  "GET /2/features": ok("List features", s.texts),
  "GET /2/info": ok("Show the cluster", clusterInfo()),
  "GET /2/os": ok("List operating systems", s.texts),
  "GET /2/nodes/:name/role": ok("Show a node's role", s.among(["master", ...FLAGS_OF_ROLE.keys()])),
  "GET /2/instances/:name/console": ok(
    "Show an instance's console",
    s.object(s.each("instance kind message", s.text)),
  ),
  "POST /2/instances/:name/reinstall": ok("Reinstall an instance", jobId, {
    query: s.extended(jobQuery(reinstallInstance, {}), {}, { os: s.text, nostartup: QUERY_FLAG }),
    body: s.extended(
      parametersOf(reinstallInstance, ["instance_name"], { os: "os_type" }),
      {},
      { start: { ...s.flag, default: true } },
    ),
  }),
});

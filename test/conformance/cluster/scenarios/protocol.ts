/** What all resources share, then jobs, filters and queries. */

import type { Scenario } from "../../differential/dialect.ts";
import { at } from "../../differential/server.ts";
import { LAST_JOB, UNAWAITED } from "../job-server.ts";
import { signedInAs } from "../users.ts";
import { create, each, type Line, script, withFiles } from "./script.ts";

const JOB = `/2/jobs/${LAST_JOB}`;
const FILTER = "/2/filters/11111111-2222-4333-8444-555555555555";
const KINDS = [
  "instance",
  "node",
  "group",
  "network",
  "os",
  "job",
  "filter",
  "lock",
  "export",
  "cluster",
  "extstorage",
];

const rule = (action: unknown, more = {}) => ({
  priority: 1,
  predicates: [["opcode", ["=", "OP_ID", "OP_CLUSTER_REDIST_CONF"]]],
  action,
  reason: [],
  ...more,
});

const names = (kind: string, qfilter: unknown): Line => [
  `PUT /2/query/${kind}`,
  { fields: ["name"], qfilter },
];

/** Asks for every field that the real cluster has. */
const everyField: Scenario = async (session) => {
  await script(
    ["POST /2/networks", { name: "queried", network: "10.9.0.0/28", gateway: "10.9.0.1", tags: ["n"] }],
    [
      "PUT /2/networks/queried/connect",
      { group_name: "default", network_mode: "bridged", network_link: "br0" },
    ],
    create("web1.example.com", {
      ...withFiles(8, 16),
      nics: [{ network: "queried", ip: "pool" }, { name: "second" }],
      tags: ["web", "a:b"],
    }),
    create("db1.example.com", { pnode: "node3", start: false, beparams: { maxmem: 256, vcpus: 2 } }),
  )(session);
  for (const kind of KINDS) {
    const { body } = await session.send(`GET /2/query/${kind}/fields`);
    if (["job", "lock", "filter"].includes(kind)) continue;
    // Numbered fields are alike, so two disks and NICs and the first that is absent stand for all.
    const fields = Object.keys(at(body, "fields") ?? { name: 0 }).filter(
      (name) => !/\/([3-9]|\d\d)$/.test(name),
    );
    await session.send(`PUT /2/query/${kind}`, { fields });
  }
  await script(
    ...["instances", "nodes", "groups", "networks"].flatMap((kind) => [
      `GET /2/${kind}`,
      `GET /2/${kind}?bulk=1`,
    ]),
    "GET /2/query/node?fields=name,role,nothing",
    "GET /2/query/instance?fields=name,disk.size/5,nic.ip/7",
    "GET /2/query/node/fields?fields=name,nothing",
    "GET /2/query/node",
    "GET /2/query/nothing?fields=name",
    "GET /2/query/nothing/fields",
    ["PUT /2/query/node", {}],
    ["PUT /2/query/node", { fields: ["name"], filter: ["=", "name", "node1"] }],
    ...[
      ["=", "name", "web1"],
      ["==", "name", "web1"],
      ["|", ["=", "name", "db1.example.com"], ["=", "name", "none"]],
      ["&", [">", "be/maxmem", 128], ["!=", "pnode", "node2"]],
      ["!", ["?", "oper_state"]],
      ["<=", "be/vcpus", 1],
      ["=~", "name", "^w.b\\d"],
      ["=[]", "tags", "web"],
      ["=", "status", "ADMIN_down"],
      ["&"],
      ["|"],
      ["=", "nothing", 1],
      ["~", "name", "x"],
      ["=~", "name", "("],
      "name",
    ].map((qfilter) => names("instance", qfilter)),
    names("node", ["|", ["=", "name", "node3"], ["=", "name", "node1"]]),
    names("node", ["=", "name", "none"]),
    names("node", [">", "pinst_cnt", 0]),
    names("node", [">", "pinst_cnt", "0"]),
    names("group", ["=", "alloc_policy", "preferred"]),
    "DELETE /2/instances/web1.example.com",
    ["PUT /2/networks/queried/disconnect", { group_name: "default" }],
    "DELETE /2/networks/queried",
  )(session);
};

export const protocolScenarios: Record<string, Scenario> = {
  conventions: script(
    ...[
      "/",
      "/2",
      "/version",
      "/2/features",
      "/2/info",
      "/2/os",
      "/2/nothing",
      "/2/nodes/",
      "/2/nodes?bulk=x",
    ].map((path) => `GET ${path}`),
    ...["nodes", "groups", "networks", "instances", "filters"].map((kind) => `GET /2/${kind}/none`),
    ...["nodes", "groups", "networks", "instances"].map((kind) => `GET /2/${kind}/none/tags`),
    "POST /2/info",
    "DELETE /2/nodes/node1",
    ["POST /2/groups", "{"],
    ["POST /2/groups", []],
    ["POST /2/groups", { name: "g" }, { "Content-Type": "text/plain" }],
    ["POST /2/groups", { name: "g" }, { "Content-Type": "application/json; charset=utf-8" }],
    ...each(
      "POST /2/groups",
      {},
      { name: "" },
      { name: 1 },
      { name: "g", group_name: "g" },
      { name: "g", colour: 1 },
    ),
    ...each(
      "POST /2/groups",
      { name: "g", priority: 99 },
      { name: "g", depends: "x" },
      { name: "g", dry_run: true },
    ),
    ["PUT /2/groups/default/rename", { group_name: "other", new_name: "x" }],
  ),

  users: script(
    ...[
      { Authorization: "" },
      signedInAs("writer", "wrong"),
      signedInAs("guest"),
      signedInAs("reader"),
    ].flatMap((headers): Line[] => [
      ["GET /2/nodes", undefined, headers],
      ["GET /2/query/node?fields=name", undefined, headers],
      ["PUT /2/query/node", { fields: ["name"] }, headers],
      ["GET /2/instances/none/console", undefined, headers],
      ["PUT /2/redistribute-config", undefined, headers],
    ]),
  ),

  tags: script(
    create("tagged"),
    ["POST /2/networks", { name: "tagged", network: "10.8.0.0/29" }],
    ...["/2", "/2/nodes/node2", "/2/groups/default", "/2/networks/tagged", "/2/instances/tagged"].flatMap(
      (owner) => [
        `PUT ${owner}/tags?tag=a&tag=b:c`,
        `GET ${owner}/tags`,
        `DELETE ${owner}/tags?tag=a&tag=b:c`,
      ],
    ),
    "PUT /2/tags",
    "DELETE /2/tags",
    "PUT /2/tags?tag=a%20b",
    "PUT /2/tags?tag=tried&dry-run=1",
    "DELETE /2/tags?tag=tried",
    "PUT /2/nodes/none/tags?tag=a",
    "DELETE /2/networks/tagged",
  ),

  jobs: script(
    ["POST /2/groups?reason=testing", { name: "job", priority: -10, comment: "why" }],
    `GET ${JOB}`,
    "GET /2/jobs",
    "GET /2/jobs?bulk=1",
    ...each(
      `GET ${JOB}/wait`,
      { fields: ["status", "opresult"], previous_job_info: null, previous_log_serial: null },
      { fields: ["status"], previous_job_info: ["success"], previous_log_serial: 100 },
      { fields: "status" },
      {},
    ),
    `DELETE ${JOB}`,
    ["PUT /2/groups/job/rename", { new_name: "default", depends: [[LAST_JOB, ["success"]]] }],
    `GET ${JOB}`,
    ["PUT /2/redistribute-config", { depends: [[LAST_JOB, ["success"]]] }],
    ["PUT /2/redistribute-config", { depends: [[LAST_JOB, []]] }],
    ["PUT /2/redistribute-config", { depends: [[999999, []]] }],
    "DELETE /2/groups/job",
    "GET /2/jobs/999999",
    "GET /2/jobs/x",
    "DELETE /2/jobs/999999",
    ["GET /2/jobs/999999/wait", { fields: ["status"], previous_job_info: null, previous_log_serial: null }],
  ),

  filters: script(
    [`PUT ${FILTER}`, rule("PAUSE", { reason: [["me", "why", 1]] })],
    `GET ${FILTER}`,
    "GET /2/filters",
    "GET /2/filters?bulk=1",
    "GET /2/query/filter?fields=uuid,priority,action,predicates",
    ["PUT /2/redistribute-config", undefined, UNAWAITED],
    `GET ${JOB}`,
    `DELETE ${JOB}`,
    `GET ${JOB}`,
    [`PUT ${FILTER}`, rule("REJECT")],
    "PUT /2/redistribute-config",
    ["POST /2/filters", rule("ACCEPT", { priority: 0 })],
    "PUT /2/redistribute-config",
    `DELETE ${FILTER}`,
    `DELETE ${FILTER}`,
    ["POST /2/filters", rule(["RATE_LIMIT", 2], { predicates: [["jobid", [">", "id", "watermark"]]] })],
    ...each(
      "POST /2/filters",
      {},
      rule("NOTHING"),
      rule("ACCEPT", { priority: -1 }),
      rule("ACCEPT", { predicates: [["x", []]] }),
    ),
  ),

  queries: everyField,
};

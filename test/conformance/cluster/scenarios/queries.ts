/** Queries of instances and nodes in each of their states, of jobs, and with random filters. */
import type { Scenario } from "../../differential/dialect.ts";
import { at } from "../../differential/server.ts";
import type { Random } from "../../random.ts";
import { create, type Line, script, withFiles } from "./script.ts";

const query = (resource: string, fields: string, qfilter?: unknown): Line => [
  `PUT /2/query/${resource}`,
  { fields: fields.split(" "), qfilter },
];

const STATES = query(
  "instance",
  "name status admin_state admin_state_source admin_up disks_active oper_state oper_ram oper_vcpus forthcoming",
);

const TERMS = [
  ["=", "name", "q9"],
  ["!=", "pnode", "node2"],
  ["<", "name", "q2"],
  [">=", "be/vcpus", 2],
  [">", "oper_ram", 128],
  ["<=", "disk.size/0", 8],
  ["=", "nic.name/0", "first"],
  ["=", "status", "running"],
  ["?", "admin_up"],
  ["?", "oper_state"],
  ["=~", "name", "^q[0-9]{2}"],
  ["=~", "status", "(ADMIN|ERROR)_down$"],
  ["=[]", "tags", "odd"],
  ["=[]", "disk.sizes", 16],
];

function randomFilter(random: Random, depth: number): unknown {
  const operator = depth === 0 ? undefined : random.pick(["&", "|", "!", undefined]);
  if (!operator) return random.pick(TERMS);
  const length = operator === "!" ? 1 : random.pick([0, 2, 2, 3]);
  return [operator, ...Array.from({ length }, () => randomFilter(random, depth - 1))];
}

export const queryScenarios: Record<string, Scenario> = {
  "queries of states": script(
    create("up"),
    create("fallen", { pnode: "node1" }),
    create("parked", { start: false }),
    create("stranded", { pnode: "node3" }),
    "PUT /2/instances/fallen/shutdown?no_remember=1",
    ["PUT /2/instances/parked/modify", { offline: true }],
    ["POST /2/nodes/node3/modify", { offline: true, auto_promote: true }],
    STATES,
    query("node", "name role offline mtotal dfree bootid pinst_list"),
    "GET /2/instances/stranded",
    "GET /2/nodes/node3",
    ...["fallen", "parked", "stranded", "none"].map((name) => `GET /2/instances/${name}/info`),
    ["POST /2/nodes/node3/modify", { offline: false }],
    "PUT /2/instances/stranded/shutdown",
  ),

  "queries of an instance on a network": script(
    ["POST /2/networks", { name: "inner", network: "10.8.0.0/29", network6: "fd00::/64", tags: ["t"] }],
    ["PUT /2/networks/inner/connect", { group_name: "default", network_mode: "routed", network_link: "100" }],
    create("vm.example.com", { nics: [{ network: "inner", ip: "10.8.0.3" }, { network: "inner" }] }),
    "GET /2/instances/vm/info",
    "GET /2/instances/vm",
    "GET /2/networks/inner",
    "DELETE /2/instances/vm",
    ["PUT /2/networks/inner/disconnect", { group_name: "default" }],
    "DELETE /2/networks/inner",
  ),

  async "queries of jobs"(session) {
    const { body } = await session.send("GET /2/query/job/fields");
    const fields = Object.keys(at(body, "fields") ?? {}).join(" ");
    await script(
      query("job", fields, ["=", "id", 999_999]),
      ["POST /2/groups", { name: "sought" }],
      "DELETE /2/groups/sought",
      query(
        "job",
        "id status priority archived summary opstatus opresult oppriority opstart opexec opend end_ts",
        ["&", ["=[]", "summary", "GROUP_REMOVE(sought)"], [">", "end_ts", 1_700_000_000]],
      ),
    )(session);
  },

  async "queries with random filters"(session) {
    await script(
      create("q9", { ...withFiles(8, 16), tags: ["odd"], beparams: { memory: 256 } }),
      create("q10.example.com", { pnode: "node1", start: false, nics: [{ name: "first" }] }),
      create("q11", { ...withFiles(16), pnode: "node3", tags: ["odd"], beparams: { vcpus: 2 } }),
      create("q2", { start: false, nics: [{ name: "other" }] }),
      query("instance", "name", ["|", ["=", "name", "q11"], ["=", "name", "q10"], ["=", "name", "q2"]]),
      ...Array.from({ length: 150 }, () => query("instance", "name", ["&", randomFilter(session.random, 3)])),
    )(session);
  },
};

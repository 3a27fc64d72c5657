/** Queries of rows that are put straight into the database: many, or in states that are hard to bring about. */
import { beforeAll, expect, test } from "vitest";
import { bridges } from "../../../../src/bridges/store.ts";
import { readCluster } from "../../../../src/cluster/config/founding.ts";
import { groups } from "../../../../src/cluster/groups/store.ts";
import { recordSightings } from "../../../../src/cluster/hosts/store.ts";
import { instances } from "../../../../src/cluster/instances/store.ts";
import { jobs } from "../../../../src/cluster/jobs/store.ts";
import { nodes } from "../../../../src/cluster/nodes/store.ts";
import { runQuery } from "../../../../src/cluster/query/answers.ts";
import { instanceSource } from "../../../../src/cluster/query/instances.ts";
import { jobSource } from "../../../../src/cluster/query/jobs.ts";
import { nodeSource } from "../../../../src/cluster/query/nodes.ts";
import { useDatabase } from "../../../support/database.ts";

const database = useDatabase();
const MANY = 2000;

const instance = (name, more) =>
  instances.build({ uuid: `id-${name}`, name, os: "noop", primary_node: "good", ...more });
const sighting = (name, state) => ({ uuid: `id-${name}`, state, memory: 64, vcpus: 1, at: 1 });

/** A cell that has no value is shown as its status. */
async function query(source, fields, filter = null, context = database.context()) {
  const { data } = await (await runQuery(context, source, fields.split(" "), filter)).json();
  return data.map((row) => row.map(([status, value]) => (status === 0 ? value : { status })));
}

const [NO_DATA, UNAVAILABLE, OFFLINE] = [2, 3, 4].map((status) => ({ status }));

const STATES = [
  ["running", { admin_state: "up" }, ["good", "running"], true, 64],
  ["ERROR_up", { admin_state: "down" }, ["good", "paused"], true, 64],
  ["ERROR_down", { admin_state: "up" }, ["good", "stopped"], false, UNAVAILABLE],
  ["ERROR_down", { admin_state: "up" }, ["good", "userdown"], true, 64],
  ["ERROR_wrongnode", { admin_state: "up" }, ["other", "running"], true, 64],
  ["running", { admin_state: "up", target_node: "other" }, ["other", "running"], true, 64],
  ["ADMIN_down", { admin_state: "down" }, ["offline", "running"], false, UNAVAILABLE],
  ["ADMIN_offline", { admin_state: "offline" }, ["good", "stopped"], false, UNAVAILABLE],
  ["ERROR_nodedown", { admin_state: "up", primary_node: "away" }, ["away", "running"], NO_DATA, NO_DATA],
  [
    "ERROR_nodeoffline",
    { admin_state: "up", primary_node: "offline" },
    ["offline", "running"],
    NO_DATA,
    OFFLINE,
  ],
];

beforeAll(async () => {
  const context = database.context();
  await readCluster(context);
  const { uuid: group_uuid } = await context.db.get(groups.one(undefined));
  const node = (name, more) =>
    nodes.build({ uuid: name, name, bridge: "here", group_uuid, primary_ip: "", secondary_ip: "", ...more });
  const hoursAgo = (hours) => Date.now() - hours * 3600_000;
  await context.db.batch([
    bridges.insert(bridges.build({ uuid: "here", name: "here", connected: true })),
    ...nodes.insertAll([
      node("good"),
      node("other"),
      node("away", { bridge: "gone" }),
      node("offline", { offline: true }),
    ]),
    ...instances.insertAll([
      ...STATES.map(([, row], index) => instance(`state${index}`, row)),
      ...Array.from({ length: MANY }, (_, index) =>
        instance(`vm${MANY - index}.example.com`, { secondary_node: "other" }),
      ),
    ]),
    ...STATES.map(([, , [on, state]], index) => recordSightings(on, [sighting(`state${index}`, state)])),
    ...jobs.insertAll(
      [null, hoursAgo(7), hoursAgo(5)].map((ended_at, index) => jobs.build({ number: index + 1, ended_at })),
    ),
  ]);
});

test("an instance's status follows from its record, its node and what hosts in service have seen", async () => {
  expect(await query(instanceSource, "status oper_state oper_ram", ["=~", "name", "^state"])).toEqual(
    STATES.map(([status, , , isRunning, memory]) => [status, isRunning, memory]),
  );
});

test("thousands of instances take a few statements for each thousand, and come in natural order", async () => {
  const forAll = database.context();
  const allowed = forAll.db.remaining;
  const fields = "name snodes hvparams";
  expect(await query(instanceSource, fields, ["=", "name", "vm7"])).toHaveLength(1);
  const rows = await query(instanceSource, fields, ["=[]", "snodes", "other"], forAll);
  expect(rows.map(([name]) => name)).toEqual(
    Array.from({ length: MANY }, (_, index) => `vm${index + 1}.example.com`),
  );
  expect(allowed - forAll.db.remaining).toBeLessThan(50);
});

test("a node counts its instances, and says why it has no figures", async () => {
  expect(await query(nodeSource, "name pinst_cnt sinst_cnt mfree", ["!=", "name", "good"])).toEqual([
    ["away", 1, 0, NO_DATA],
    ["offline", 1, 0, OFFLINE],
    ["other", 0, MANY, NO_DATA],
  ]);
});

test("an archived job is listed only if that field or its id is asked for", async () => {
  expect(await query(jobSource, "id")).toEqual([[1], [3]]);
  expect(await query(jobSource, "id", ["?", "archived"])).toEqual([[2]]);
  expect(await query(jobSource, "id status", ["|", ["=", "id", 9], ["=", "id", 2]])).toEqual([
    [9, UNAVAILABLE],
    [2, "queued"],
  ]);
});

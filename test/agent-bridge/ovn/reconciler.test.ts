import { expect, test } from "vitest";
import { Replica } from "../../../agent-bridge/ovn/ovsdb/replica.ts";
import { parseSchema } from "../../../agent-bridge/ovn/ovsdb/schema.ts";
import { Reconciler } from "../../../agent-bridge/ovn/reconciler.ts";
import { recordedLog } from "../core-fixtures.ts";
import { dns, dnsShare, network, port } from "./scripted-record.ts";

const many = { min: 0, max: "unlimited" };
const map = { type: { key: "string", value: "string", ...many } };
const named = { name: { type: "string" }, external_ids: map };
const SCHEMA = parseSchema({
  tables: {
    Logical_Switch: {
      isRoot: true,
      columns: {
        ...named,
        ports: { type: { key: { type: "uuid", refTable: "Logical_Switch_Port" }, ...many } },
      },
    },
    Logical_Switch_Port: { columns: named },
    DHCP_Options: { isRoot: true, columns: { options: map, external_ids: map } },
    DNS: { isRoot: true, columns: { records: map, external_ids: map } },
  },
});
const external_ids = ["map", [["neutron:network_name", "n"]]];
const NAMES = Array.from({ length: 50 }, (_, index) => `p${index}`);
const namedPort = (name) => port(name, "blue", { shares: [dnsShare("blue", { [name]: "x" })] });
const withDns = (unit) => ({ ...unit, rows: [...unit.rows, ...dns("blue").rows] });

/** A switch of fifty ports, as wanted. The database takes each transaction and changes nothing. */
function inStep() {
  const replica = new Replica(SCHEMA);
  const ports = ["set", NAMES.map((name) => ["uuid", `u${name}`])];
  const records = ["map", NAMES.map((name) => [name, "x"])];
  replica.apply({
    Logical_Switch: { s: { initial: { name: "blue", external_ids, ports } } },
    Logical_Switch_Port: Object.fromEntries(
      NAMES.map((name) => [`u${name}`, { initial: { name, external_ids } }]),
    ),
    DNS: { d: { initial: { records, external_ids: ["map", [["ls_name", "neutron-blue"]]] } } },
  });
  const sent = [];
  const commit = async (operations) => sent.push(operations) && [];
  const reconciler = new Reconciler({
    replica,
    memory: new Map(),
    log: recordedLog(),
    commit,
    onRepair() {},
  });
  replica.onChange = (row, changed) => reconciler.matching.rowChanged(row, changed);
  const want = (unit) => reconciler.matching.wanted.replace(unit.id, unit);
  for (const unit of [network("blue"), ...NAMES.map(namedPort).map(withDns)]) want(unit);
  expect(reconciler.plan(9).differences).toEqual([]);
  return { replica, reconciler, want, sent };
}

test("a new port is inserted, and only its own members of the large sets are sent", async () => {
  const { reconciler, want, sent } = inStep();
  want(withDns(namedPort("q")));
  await reconciler.step();
  expect(sent).toMatchObject([
    [
      { op: "insert", "uuid-name": "new0", row: { name: ["set", ["q"]] } },
      { table: "DNS", mutations: [["records", "insert", ["map", [["q", "x"]]]]] },
      { table: "Logical_Switch", mutations: [["ports", "insert", ["set", [["named-uuid", "new0"]]]]] },
    ],
  ]);
});

test("a change on either side puts no neighbour in doubt", () => {
  const { replica, reconciler, want } = inStep();
  want(withDns(namedPort("q")));
  replica.apply({
    Logical_Switch: { s: { modify: { ports: ["uuid", "up7"] } } },
    Logical_Switch_Port: { up7: { delete: null } },
  });
  const { matching } = reconciler;
  const keys = [...matching.takeDoubtful()].flatMap((subject) => subject.key ?? []);
  expect(keys.sort()).toEqual(["blue", "neutron-blue", "p7", "q"]);
  const doubts = matching.doubtfulKeys.get(matching.wanted.item("DNS\0neutron-blue"));
  expect([...doubts.get("records")]).toEqual(["q"]);
});

test("a switch is deleted only if it has gained no port since the bridge looked", async () => {
  const { replica, reconciler, sent } = inStep();
  replica.apply({ Logical_Switch: { t: { insert: { name: "stray", external_ids } } } });
  await reconciler.step();
  const where = [
    ["_uuid", "==", ["uuid", "t"]],
    ["ports", "==", ["set", []]],
  ];
  expect(sent).toEqual([[{ op: "delete", table: "Logical_Switch", where }]]);
});

test("a row that never stays as it is written is put aside, not written without end", async () => {
  const { reconciler, want, sent } = inStep();
  want(network("red"));
  while ((await reconciler.step()) && sent.length < 100);
  expect(sent.length).toBeLessThan(10);
  expect(reconciler.refusals).toEqual([
    "Cannot insert Logical_Switch red: it does not stay as it is written",
  ]);
});

test("a DHCP server keeps the MAC that it has, and a plan lists mere bookkeeping last", () => {
  const { replica, reconciler, want } = inStep();
  const found = { lagging: "fa:16:3e:00:00:01", same: "fa:16:3e:00:00:02", spoilt: "junk" };
  for (const [id, server_mac] of Object.entries(found)) {
    const ids = (revision) => ({ subnet_id: id, "neutron:revision_number": revision });
    const external_ids = ["map", Object.entries(ids(id === "lagging" ? "1" : "2"))];
    replica.apply({
      DHCP_Options: { [id]: { insert: { external_ids, options: ["map", [["server_mac", server_mac]]] } } },
    });
    const columns = { external_ids: ids("2"), options: { server_mac: "fa:16:3e:ff:ff:ff" } };
    want({ id, rows: [{ table: "DHCP_Options", columns }] });
  }
  expect(reconciler.plan(9)).toMatchObject({
    updates: 2,
    bookkeeping: 1,
    differences: [{ key: "spoilt" }, { key: "lagging" }],
  });
});

import { expect, test } from "vitest";
import { readChassis } from "../../../agent-bridge/ovn/chassis.ts";
import { Replica } from "../../../agent-bridge/ovn/ovsdb/replica.ts";
import { parseSchema } from "../../../agent-bridge/ovn/ovsdb/schema.ts";

const [name, integer] = [{ type: "string" }, { type: "integer" }];
const external_ids = { type: { key: "string", value: "string", min: 0, max: "unlimited" } };
const SCHEMA = parseSchema({
  tables: {
    Chassis: { columns: { name } },
    Chassis_Private: { columns: { name, nb_cfg: integer, nb_cfg_timestamp: integer, external_ids } },
  },
});

function judge(answer) {
  const replica = new Replica(SCHEMA);
  replica.apply({ Chassis: { c: { initial: { name: "hv" } } } });
  if (answer) replica.apply({ Chassis_Private: { p: { initial: { name: "hv", ...answer } } } });
  return readChassis(replica, { sent: 10, now: 100_000, graceMs: 75_000 })[0];
}

test.each([
  ["one heartbeat behind", { nb_cfg: 9 }, true],
  ["ahead", { nb_cfg: 1_000 }, true],
  ["two behind, and heard within the grace", { nb_cfg: 8, nb_cfg_timestamp: 26_000 }, true],
  ["two behind, and heard before it", { nb_cfg: 8, nb_cfg_timestamp: 25_000 }, false],
  ["with no row to answer in", undefined, true],
])("judges a chassis that is %s", (_name, answer, alive) => {
  expect(judge(answer).alive).toBe(alive);
});

test.each([
  [10, "10", true],
  [10, "8", false],
  [8, "10", false],
])("a metadata agent is alive only if both it and its chassis answer (%i, %s)", (nb_cfg, answer, alive) => {
  const id = "neutron:ovn-metadata-id";
  const judged = judge({
    nb_cfg,
    external_ids: [
      "map",
      [
        [id, "m"],
        ["neutron:ovn-metadata-sb-cfg", answer],
      ],
    ],
  });
  expect([judged.agentsAlive, judged.externalIds]).toEqual([{ [id]: alive }, { [id]: "m" }]);
});

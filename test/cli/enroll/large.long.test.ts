/** Inventories that are large in one way each. Work that grew with the square of their size would never end. */
import { expect, test } from "vitest";
import { readInventory } from "../../../cli/enroll/inventory.ts";
import { Findings } from "../../../cli/enroll/written.ts";

const repeated = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");

test.each([
  [
    "aliases of aliases",
    "a.yaml",
    `k0: &k0 x\n${repeated(9, (at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]\n`)}`,
    0,
    1,
  ],
  [
    "merged defaults",
    "a.yaml",
    `- &d {name: a, driver: ipmi}\n${repeated(30_000, (at) => `- {<<: *d, name: n${at}}\n`)}`,
    30_001,
    0,
  ],
  ["rows of comment", "a.csv", `name,driver\na,ipmi\n${repeated(200_000, () => "#\n")}`, 1, 0],
  [
    "MAC addresses in a cell",
    "a.csv",
    `name,driver,mac\na,ipmi,${repeated(160_000, (at) => `${(0x525400000000 + at).toString(16)} `)}`,
    1,
    0,
  ],
])("a file of very many %s is read", (_, path, text, nodes, errors) => {
  const findings = new Findings();
  expect([readInventory(path, text, {}, findings).nodes.length, findings.errors.length]).toEqual([
    nodes,
    errors,
  ]);
});

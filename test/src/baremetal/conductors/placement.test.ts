import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { bridgeOf } from "../../../../src/baremetal/conductors/placement.ts";

const digest = (seed) => createHash("md5").update(seed).digest("hex");
const bridge = (name) => ({
  name,
  uuid: digest(name),
  conductor_group: "",
  hardware_types: ["ipmi"],
  connected: true,
});
const nodes = Array.from({ length: 4000 }, (_, index) => ({
  driver: "ipmi",
  conductor_group: "",
  work_bridge: null,
  placement: Number.parseInt(digest(`${index}`).slice(0, 7), 16),
}));
const spread = (names) => nodes.map((node) => bridgeOf(node, [...names].map(bridge)).name);

test("nodes are spread evenly", () => {
  const placed = spread("abcd");
  for (const name of "abcd")
    expect(placed.filter((each) => each === name).length / nodes.length).toBeCloseTo(0.25, 1);
});

test("when a bridge leaves, only its own nodes move, and to all of the others", () => {
  const [before, after] = [spread("abcd"), spread("abd")];
  const moves = before.flatMap((from, index) => (from === after[index] ? [] : `${from}${after[index]}`));
  expect(new Set(moves)).toEqual(new Set(["ca", "cb", "cd"]));
});

import { expect, test } from "vitest";
import { applyingRule } from "../../../src/cluster/filters/matching.ts";

const input = (OP_ID, more) => ({ input: { OP_ID, reason: [], ...more } });
const job = {
  number: 7,
  ops: [
    input("OP_INSTANCE_SHUTDOWN", { instance_name: "web", reason: [["gnt:user", "repairs", 5], "odd"] }),
    input("OP_INSTANCE_CREATE", { beparams: { vcpus: 4 }, tags: ["a"], start: false }),
  ],
};

test.each([
  [["jobid", [">", "id", "watermark"]], true],
  [["jobid", ["<=", "id", "watermark"]], false],
  [["jobid", ["&", ["=", "id", 7], ["!", ["=", "id", "watermark"]]]], true],
  [["jobid", null], true],
  [["opcode", ["=", "OP_ID", "OP_INSTANCE_CREATE"]], true],
  [["opcode", ["&", ["=", "OP_ID", "OP_INSTANCE_CREATE"], ["=", "instance_name", "web"]]], false],
  [["opcode", [">", "beparams.vcpus", 2]], true],
  [["opcode", ["=~", "instance_name", "^w"]], true],
  [["opcode", ["=[]", "tags", "a"]], true],
  [["opcode", ["?", "start"]], false],
  [["opcode", ["!", ["=", "absent", 1]]], false],
  [["opcode", ["?", "constructor"]], false],
  [["opcode", ["=", "instance_name", "watermark"]], false],
  [["reason", ["&", ["=", "source", "gnt:user"], ["=", "reason", "repairs"], ["<", "timestamp", 6]]], true],
  [["reason", ["=", "reason", "other"]], false],
])("the predicate %j gives %j", (predicate, holds) => {
  const rule = { watermark: 6, action: "PAUSE", predicates: [predicate] };
  expect(applyingRule([rule], job) === rule).toBe(holds);
});

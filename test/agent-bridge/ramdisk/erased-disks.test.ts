import { expect, test } from "vitest";
import { erasedDisks } from "../../../agent-bridge/ramdisk/erased-disks.ts";

test("tells each disk's output as text, without the step's secrets", () => {
  const result = { "/dev/sda": null, "/dev/sdb": 'unlocked with a"b', "/dev/sdc": { key: 'a"b', passes: 2 } };
  expect(erasedDisks(result, ['a"b', ""])).toEqual({
    disks: [
      { name: "/dev/sda", result: null },
      { name: "/dev/sdb", result: "unlocked with ***" },
      { name: "/dev/sdc", result: '{"key":"***","passes":2}' },
    ],
    unlisted: 0,
  });
});

test.each([null, undefined, "done", [["/dev/sda"]]])("tells nothing of the result %j", (result) => {
  expect(erasedDisks(result, [])).toBeUndefined();
});

test("fits any result into a command's outcome, and counts the disks that it leaves out", () => {
  const outputs = Array.from({ length: 500 }, (_, at) => [`/dev/disk${at}`, "é\u0001".repeat(5000)]);
  const erased = erasedDisks(Object.fromEntries(outputs), []);
  expect(Buffer.byteLength(JSON.stringify(erased))).toBeLessThan(32 * 1024);
  expect(erased.disks.length).toBeGreaterThan(0);
  expect(erased.disks.length + erased.unlisted).toBe(500);
});

import { hashSync } from "bcryptjs";
import { expect, it } from "vitest";
import { parseHtpasswd } from "../../../../src/identity/htpasswd/file.ts";

const hash = hashSync("one", 4);

it("reads past comments, blank lines, stray spaces and any line ending", () => {
  const content = `\uFEFF# staff\r\n\r\n ann:${hash} \rbo b:${hash}:a remark\nann:${hash}`;
  expect([...parseHtpasswd(content)]).toEqual([
    ["ann", hash],
    ["bo b", hash],
  ]);
});

it.each([
  ["MD5", "bob:$apr1$salt$hunter2hunter2hunter2h", "only bcrypt"],
  ["SHA-1", "bob:{SHA}hunter2hunter2hunter2hunter=", "only bcrypt"],
  ["a password in the clear", "bob:hunter2", "only bcrypt"],
  ["no colon", "hunter2", "expected name:hash"],
  ["no name", `:${hash}`, "a name is"],
  ["a short hash", `bob:${hash.slice(0, -1)}`, "the bcrypt hash is cut short"],
  ["a cost that would stall the Worker", `bob:${hash.replace("$04$", "$17$")}`, "the bcrypt cost is 17"],
  ["a second hash for a name", `ann:${hashSync("two", 4)}`, "this name has another hash"],
])("refuses %s, naming the line and not quoting it", (_what, line, told) => {
  const read = () => parseHtpasswd(`ann:${hash}\n\n${line}\n`);
  expect(read).toThrow(`Line 3: ${told}`);
  expect(read).not.toThrow("hunter2");
});

it("refuses a file with no users, which is more likely a mistake than a wish", () => {
  expect(() => parseHtpasswd("# nobody\n")).toThrow("rackwire htpasswd clear");
});

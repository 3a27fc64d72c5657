import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Secrets } from "../../../cli/import/secrets-file.ts";

const MASK = "******";
const folder = mkdtempSync(join(tmpdir(), "rackwire-secrets-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, "secrets"), content);
  return new Secrets(join(folder, "secrets"));
}

const uuid = "0b6f4e0a-3c1d-4e5f-8a9b-0c1d2e3f4a5b";
const node = {
  uuid,
  name: "r1",
  driver: "ipmi",
  driver_info: { ipmi_password: MASK, ipmi_username: "root" },
};

test.each([
  "r1: 0123",
  "\ufeff# Rack 1\r\n\r\nr1:  '0123'  # new\r\n",
  "# Rack 1\rr1: 0123\r# End\r",
  Buffer.from("\ufeffr1:\r\n  ipmi_password: 0123\r\n", "utf16le"),
  '{"r1": {"driver_info.ipmi_password": "0123"}}',
  `${uuid.toUpperCase()}: 0123`,
  "'*': 0123",
  "'*': other\nr1: 0123",
])("the password is found in %j", (content) => {
  expect(read(content).fill(node).driver_info).toEqual({ ipmi_password: "0123", ipmi_username: "root" });
});

test("only a mask is replaced, and a line that replaced none is named", () => {
  const secrets = read("r1:\n  ipmi_username: other\nCUSTOM_A:\n  steps.0.args.token: t\nhunter2: r1");
  expect(secrets.fill(node)).toEqual(node);
  expect(secrets.fill({ name: "CUSTOM_A", steps: [{ args: { token: MASK } }] }).steps[0].args.token).toBe(
    "t",
  );
  expect(secrets.unused().join()).toMatch(/line 2 was not used.*line 5 was not used/);
  expect(secrets.unused().join()).not.toContain("hunter2");
});

test.each([
  ["a: b\nr1: hunter #2", "line 2: a # follows"],
  ["a: b\nr1: #hunter2", "line 2: the value is empty"],
  ["a: b\nr1: &hunter 2", "line 2: expected plain text"],
  ["a: b\nr1: *hunter2", "line 2: expected plain text"],
  ["a: b\nr1: !hunter 2", "line 2: not valid YAML"],
  ["a: b\nr1: [hunter2]", "line 2: expected plain text"],
  ["a: b\nr1: ‘hunter2’", "line 2: the value is in curly quotes"],
  ["a: b\nr1: '******'", "line 2: the value is empty, or a mask"],
  ["r1: a\nr1: hunter2", "line 2: this name is given twice"],
  ["r1: a\n  r2 hunter2", "line 1: the value runs on"],
  ["r1,hunter2", "line 1: expected lines of the form"],
])("%j is refused by its line, and not quoted", (content, message) => {
  expect(() => read(content)).toThrow(message);
  expect(() => read(content)).not.toThrow("hunter");
});

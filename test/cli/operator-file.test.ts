import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadConfig } from "../../agent-bridge/config.ts";
import { readPassword } from "../../agent-bridge/credentials/config.ts";
import { findCloud } from "../../cli/cloud-settings.ts";
import { readOperatorFile } from "../../cli/operator-file.ts";
import { parsePolicyFile } from "../../cli/policy-file.ts";
import { parseUsersFile } from "../../src/cluster/users/file.ts";
import { parseHtpasswd } from "../../src/identity/htpasswd/file.ts";

const folder = mkdtempSync(join(tmpdir(), "rackwire-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(content) {
  writeFileSync(join(folder, "file"), content);
  return join(folder, "file");
}

function rapiPassword(path) {
  const { users, warnings } = readOperatorFile(path, parseUsersFile);
  if (warnings.length > 0) throw new Error(warnings[0]);
  return users[0].password.clear;
}

const CLOUDS = "clouds:\n  rackwire:\n    auth:\n      password: zürich\n";
const cloudPassword = (path) => findCloud({ OS_CLIENT_CONFIG_FILE: path }).need("password");
const bridgeConfig = (state) => `# Zürich\nurl = "https://a.example"\ntoken = "t"\nstate_dir = "/${state}"\n`;

describe.each([
  ["a bridge's config", bridgeConfig("zürich"), (path) => loadConfig(path).state_dir.slice(1)],
  ["a password file", "zürich\n", readPassword],
  ["clouds.yaml", CLOUDS, cloudPassword],
  ["a policy", '# ours\n"a": "role:zürich"\n', (path) => readOperatorFile(path, parsePolicyFile).a.slice(5)],
  ["RAPI's users", "# ours\nann zürich write\n", rapiPassword],
  [
    "htpasswd",
    `zürich:$2y$05$${"a".repeat(53)}\n`,
    (path) => [...readOperatorFile(path, parseHtpasswd).keys()][0],
  ],
])("%s", (_, text, read) => {
  test.each(
    Object.entries({
      "a BOM": `\uFEFF${text}`,
      CRLF: text.replaceAll("\n", "\r\n"),
      CR: text.replaceAll("\n", "\r"),
      "no last line end": text.trimEnd(),
      "empty lines at the end": `${text}\n\n`,
      "UTF-16": Buffer.from(`\uFEFF${text}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
    }),
  )("is read the same with %s", (_, content) => expect(read(saved(content))).toBe("zürich"));

  test("is refused, not misread, in a Windows code page", () => {
    expect(() => read(saved(Buffer.from(text, "latin1")))).toThrow("UTF-8");
  });
});

test("a code page does no harm in a comment", () => {
  expect(loadConfig(saved(Buffer.from(bridgeConfig("state"), "latin1"))).state_dir).toBe("/state");
});

test.each([
  ["not tabs", CLOUDS.replace("  rackwire", "\trackwire")],
  ["no-break space", CLOUDS.replace("    auth", "    region_name:\u00A0one\n    auth")],
  ["remove the lines of ```", `\`\`\`yaml\n${CLOUDS}\`\`\`\n`],
  ["put it in quotes", CLOUDS.replace("zürich", "*zürich")],
])("a fault in clouds.yaml is named: %s", (cause, content) => {
  expect(() => cloudPassword(saved(content))).toThrow(cause);
  expect(() => cloudPassword(saved(content))).not.toThrow("zürich");
});

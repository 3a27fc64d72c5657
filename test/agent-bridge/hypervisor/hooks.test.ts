import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { warnOfHooks } from "../../../agent-bridge/hypervisor/hooks.ts";

test("a host is warned only of hooks that Ganeti would have run", async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "hooks-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const warnings = [];
  const log = { warn: (text) => warnings.push(text) };
  const hook = join(folder, "instance-start-post.d/announce");
  mkdirSync(join(hook, ".."));
  writeFileSync(hook, "");
  await warnOfHooks(log, folder);
  await warnOfHooks(log, join(folder, "absent"));
  expect(warnings).toEqual([]);
  chmodSync(hook, 0o755);
  await warnOfHooks(log, folder);
  expect(warnings).toEqual([expect.stringContaining(`${folder} is not used`)]);
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parseConfig } from "../../../agent-bridge/config.ts";
import { switchHandlers } from "../../../agent-bridge/switches/handlers.ts";
import { NODE, scratchDirectory } from "../core-fixtures.ts";

const plug = (port_id) => ({ port_id, local_link_information: [{ port_id: "$(true); 'Eth1'" }] });

/** The script finds a scratch file's path in `$0`. */
function hooked(script, more = {}) {
  const file = join(scratchDirectory(), "out");
  const handler = switchHandlers({ hook: ["/bin/sh", "-c", script, file], ...more })["switches.apply"];
  return {
    apply: ({ unbind = [], bind = [plug("a")] } = {}, signal = new AbortController().signal) =>
      handler({ unbind, bind }, { node: NODE, signal }),
    lines: () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []),
  };
}

const isRunning = (pid) => {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

test("the hook reads each plug as it was given, and unbinding comes first", async () => {
  const { apply, lines } = hooked('cat >>"$0"');
  await apply({ unbind: [plug("old")], bind: [plug("new")] });
  expect(lines().map((line) => JSON.parse(line))).toEqual([
    { action: "unbind", node_uuid: NODE, ...plug("old") },
    { action: "bind", node_uuid: NODE, ...plug("new") },
  ]);
});

test("after a failed unbinding the others are still tried, nothing is bound, and the error output is told", async () => {
  const { apply, lines } = hooked('cat >>"$0"; printf "no route\\nto switch" >&2; exit 3');
  await expect(apply({ unbind: [plug("x"), plug("y")] })).rejects.toThrow(
    "The switch hook, asked to unbind port x, ended with status 3: no route to switch",
  );
  expect(lines().map((line) => JSON.parse(line).port_id)).toEqual(["x", "y"]);
});

test("a hook that takes too long is ended, with what it started", async () => {
  const { apply, lines } = hooked('sleep 100 & echo $! >"$0"; wait', { timeout_seconds: 1 });
  await expect(apply()).rejects.toThrow("did not end within 1 s");
  await vi.waitUntil(() => !isRunning(lines()[0]));
});

test("a hook that the bridge may not kill is waited for", async ({ onTestFinished }) => {
  const kill = vi.spyOn(process, "kill").mockImplementation(() => {
    throw Object.assign(new Error("kill EPERM"), { code: "EPERM" });
  });
  onTestFinished(() => kill.mockRestore());
  const { apply, lines } = hooked('sleep 0.3; echo ended >"$0"; exit 1', { timeout_seconds: 0.01 });
  await expect(apply()).rejects.toThrow("did not end within");
  expect(lines()).toEqual(["ended"]);
});

test("a cancelled command ends its hook", async () => {
  const { apply, lines } = hooked('echo $$ >"$0"; sleep 100');
  const controller = new AbortController();
  const applying = apply(undefined, controller.signal);
  await vi.waitUntil(() => lines().length > 0, { timeout: 20_000 });
  controller.abort(new Error("cancelled"));
  await expect(applying).rejects.toThrow("cancelled");
  expect(isRunning(lines()[0])).toBe(false);
});

test("a hook that is not there names its key", async () => {
  const { apply } = hooked("", { hook: [join(scratchDirectory(), "missing")] });
  await expect(apply()).rejects.toThrow("could not be started (ENOENT). Check switches.hook");
});

describe("the config", () => {
  const parse = (table) =>
    parseConfig(`url="https://a"\ntoken="t"\nstate_dir="s"\n[switches]\n${table}`, "/");

  test("may opt out, and then nothing is run", async () => {
    const { switches } = parse("unmanaged = true");
    await expect(
      switchHandlers(switches)["switches.apply"]({ unbind: [], bind: [plug("a")] }, {}),
    ).resolves.toEqual({});
  });

  test.each([
    ["", "switches: needs either hook, or unmanaged = true"],
    ["unmanaged = false", "switches: needs either"],
    ['hook = ["/x"]\nunmanaged = true', "switches: needs either"],
    ['hook = "/x --flag"', "switches.hook: must be a list"],
    ['hook = ["x"]', "switches.hook: must be a list: an absolute path"],
    ['hook = ["/x"]\ntimeout_seconds = 0', "switches.timeout_seconds: must be a whole number"],
    ["unmanaged = true\ntimeout_seconds = 5", "no hook for it to limit"],
    ['hok = ["/x"]', "use one of hook, timeout_seconds, unmanaged"],
  ])("refuses %j", (table, message) => expect(() => parse(table)).toThrow(message));
});

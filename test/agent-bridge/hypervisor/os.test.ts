import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { Dispatcher } from "../../../agent-bridge/dispatcher.ts";
import { findOs, listOses } from "../../../agent-bridge/hypervisor/os/definitions.ts";
import { runProgram, startProgram } from "../../../agent-bridge/hypervisor/os/program.ts";
import { createLog } from "../../../agent-bridge/log.ts";
import { writeDefinition } from "../../support/os-hosts.ts";

const root = mkdtempSync(join(tmpdir(), "os-"));
const [first, second] = [join(root, "first"), join(root, "second")];
const host = {
  directory: root,
  config: { built_in_oses: ["noop"], os_search_path: [first, second, join(root, "none")] },
};
afterAll(() => rmSync(root, { recursive: true }));

test("the first folder of the search path that has a name wins, and a built-in OS before any", async () => {
  writeDefinition(join(first, "twice"));
  for (const name of ["twice", "once", "noop"]) writeDefinition(join(second, name));
  expect((await listOses(host)).map(({ path }) => path)).toEqual([
    null,
    join(second, "once"),
    join(first, "twice"),
  ]);
});

test("lists that were saved on Windows read as any others", async () => {
  writeDefinition(join(first, "windows"), {
    ganeti_api_version: "\uFEFF5\r\n20\r\n",
    "variants.list": "\uFEFFstable \r\n\r\n# old\r\ntesting",
    "parameters.list": "\uFEFFmirror\tWhere from\r\nbare\r\n",
  });
  expect(await findOs(host, "windows+stable")).toMatchObject({
    apiVersions: [5, 20],
    variants: ["stable", "testing"],
    parameters: [
      ["mirror", "Where from"],
      ["bare", ""],
    ],
  });
});

test.for([
  ["old", { ganeti_api_version: "5\n" }, "API version mismatch"],
  ["wordy", { ganeti_api_version: "20\ntwenty\n" }, "found [20, twenty]"],
  ["unverified", { verify: null }, "File 'verify' under path"],
  ["wide", { "variants.list": Buffer.from("stable", "utf16le") }, "is not UTF-8 text"],
  ["untrusted", { create: null, create_untrusted: "" }, "needs a helper VM"],
])("the definition %s cannot be used", async ([name, files, problem]) => {
  writeDefinition(join(first, name), files);
  await expect(findOs(host, name)).rejects.toThrow(problem);
});

test("a script must be executable", async () => {
  writeDefinition(join(first, "inert"));
  chmodSync(join(first, "inert/import"), 0o644);
  await expect(findOs(host, "inert")).rejects.toThrow("is not executable");
});

const shell = (line, more = {}) => ({ command: ["sh", "-c", line], cwd: root, env: process.env, ...more });
const forever = new AbortController().signal;

test("a failure gives the last lines of output, without any line of a secret", async () => {
  const program = shell("seq 100; echo key: second half >&2; exit 4", {
    secrets: ["first half\nsecond half"],
  });
  const { failure, output } = await runProgram(host, program, { signal: forever });
  expect([failure, output.split("\n").length]).toEqual(["exited with exit code 4", 20]);
  expect(output).toMatch(/\n100\nkey: <redacted>$/);
});

test("a cancelled program ends with all that it has started", async () => {
  const cancel = new AbortController();
  const running = runProgram(host, shell("sleep 600 & echo $! >child; mv child pid; wait"), cancel);
  await vi.waitUntil(() => existsSync(join(root, "pid")), 30_000);
  const stat = `/proc/${readFileSync(join(root, "pid"), "utf8").trim()}/stat`;
  cancel.abort();
  await expect(running).rejects.toThrow("aborted");
  await vi.waitUntil(() => !existsSync(stat) || /\) Z /.test(readFileSync(stat, "utf8")), 30_000);
});

test("a cancelled script finishes its clean-up first", async () => {
  const cancel = new AbortController();
  const script = `trap "sleep 0.2; touch cleaned; exit" TERM; touch begun; while :; do sleep 0.05; done`;
  const running = runProgram(host, shell(`sh -c '${script}' & wait`), cancel);
  await vi.waitUntil(() => existsSync(join(root, "begun")), 30_000);
  cancel.abort();
  await expect(running).rejects.toThrow("aborted");
  expect(existsSync(join(root, "cleaned"))).toBe(true);
});

test("a cancel ends a run that a crash left behind", async () => {
  const checkpoint = vi.fn(async () => {});
  const left = await startProgram(host, shell("cat", { data: "stdin" }), { signal: forever, checkpoint });
  const entry = { id: "run", checkpoint: (await vi.waitUntil(() => checkpoint.mock.lastCall, 30_000))[0] };
  const journal = { get() {}, record: async () => {}, unfinished: () => [entry] };
  const dispatcher = new Dispatcher({ handlers: {}, journal, log: createLog(() => {}), onFinished() {} });
  await dispatcher.dispatch({ id: "cancel", node: "job", name: "commands.cancel", args: {}, waitMs: 30_000 });
  expect((await left.ended).failure).toBe("terminated by signal SIGTERM");
});

test("a run that a crash left behind is ended before its repeat, but not a later process with its id", async () => {
  async function start() {
    const checkpoint = vi.fn(async () => {});
    const started = await startProgram(host, shell("cat", { data: "stdin" }), {
      signal: forever,
      checkpoint,
    });
    return [started, (await vi.waitUntil(() => checkpoint.mock.lastCall, 30_000))[0]];
  }
  const [[left, ofLeft], [other, ofOther]] = [await start(), await start()];
  for (const resumed of [ofLeft, { ...ofOther, birth: "earlier" }])
    await runProgram(host, shell("true"), { signal: forever, resumed });
  other.stdin.end();
  expect([(await left.ended).failure, (await other.ended).failure]).toEqual([
    "terminated by signal SIGTERM",
    undefined,
  ]);
});

import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { Dispatcher } from "../../agent-bridge/dispatcher.ts";
import { CommandFailure } from "../../agent-bridge/handler.ts";
import { Journal } from "../../agent-bridge/journal.ts";
import {
  aborted,
  eventually,
  gate,
  NODE,
  OTHER_NODE,
  recordedLog,
  scratchDirectory,
} from "./core-fixtures.ts";

const args = { agent: { url: "http://127.0.0.1:9999", token: "s3cret" } };
const DONE = { status: "done", value: {} };
const CANCELLED = { status: "failed", kind: "failed", message: "The command was cancelled." };

async function start(behaviour, directory = scratchDirectory()) {
  const log = recordedLog();
  const journal = await Journal.open(directory, log);
  const handler = vi.fn(behaviour);
  const onFinished = vi.fn();
  const dispatcher = new Dispatcher({ handlers: { "agent.sync": handler }, journal, log, onFinished });
  const stop = () => dispatcher.stop().then(() => journal.close());
  onTestFinished(stop);
  return {
    ...{ directory, journal, handler, onFinished, stop },
    send: (fields = {}) =>
      dispatcher.dispatch({ id: "c1", node: NODE, name: "agent.sync", args, waitMs: 20_000, ...fields }),
    written: () => readFileSync(`${directory}/journal.jsonl`, "utf8") + log.text(),
    runs: (count) => expect.poll(() => handler.mock.calls.length, eventually).toBe(count),
  };
}

test("journals the intent before acting, and no argument", async () => {
  const bridge = await start(async () => ({ intended: bridge.written().includes('"c1"') }));
  expect(await bridge.send()).toEqual({ status: "done", value: { intended: true } });
  expect(bridge.written()).not.toMatch(/s3cret|9999/);
  expect(bridge.onFinished).not.toHaveBeenCalled();
});

test("joins repeats to the running command, and reports its end once", async () => {
  const { opened, open } = gate();
  const bridge = await start(() => opened);
  expect(await bridge.send({ waitMs: 0 })).toEqual({ status: "running" });
  const repeats = Promise.all([bridge.send(), bridge.send()]);
  open({});
  expect(await repeats).toEqual([DONE, DONE]);
  expect(bridge.handler).toHaveBeenCalledTimes(1);
  expect(bridge.onFinished.mock.calls).toEqual([[NODE]]);
});

test("gives the first outcome to a repeat after a restart", async () => {
  const first = await start(() => Promise.reject(new CommandFailure("denied", "No.")));
  await first.send();
  await first.stop();
  const second = await start(async () => ({}), first.directory);
  expect(await second.send()).toEqual({ status: "failed", kind: "denied", message: "No." });
  expect(second.handler).not.toHaveBeenCalled();
});

test("gives no outcome when stopped, and resumes from the checkpoint however often", async () => {
  const first = await start((_args, run) => Promise.all([aborted(run.signal), run.checkpoint({ step: 1 })]));
  const answer = first.send();
  await first.runs(1);
  await first.stop();
  expect(await answer).toBeUndefined();
  expect(await first.send({ id: "late" })).toBeUndefined();

  const second = await start((_args, run) => aborted(run.signal), first.directory);
  void second.send();
  await second.runs(1);
  await second.stop();

  const third = await start(async (_args, run) => run.resumed, first.directory);
  expect(await third.send()).toEqual({ status: "done", value: { step: 1 } });
});

test("cancel waits for the node's commands to stop, and spares other nodes'", async () => {
  const cleanUp = gate();
  const bridge = await start((_args, run) => aborted(run.signal).finally(() => cleanUp.opened));
  const victim = bridge.send();
  void bridge.send({ id: "other", node: OTHER_NODE });
  await bridge.runs(2);
  const cancel = (id, waitMs) => bridge.send({ id, name: "commands.cancel", args: {}, waitMs });
  expect(await cancel("x", 100)).toEqual({ status: "running" });
  const cancels = Promise.all([cancel("x", 20_000), cancel("y", 20_000)]);
  cleanUp.open();
  expect(await cancels).toEqual([DONE, DONE]);
  expect(await victim).toEqual(CANCELLED);
  expect(await bridge.send({ id: "other", node: OTHER_NODE, waitMs: 0 })).toEqual({ status: "running" });
});

test("cancel also ends a command that a restart interrupted", async () => {
  const bridge = await start(async () => ({}));
  await bridge.journal.record({ id: "c1", node: NODE, name: "agent.sync" });
  await bridge.send({ id: "x", name: "commands.cancel", args: {} });
  expect(await bridge.send()).toEqual(CANCELLED);
});

test.each([
  ["an unknown command", { name: "constructor" }, /does not know/],
  ["a command that is not set up", { name: "netboot.clear" }, /\[netboot\]/],
  ["a bad argument", { args: { agent: "s3cret" } }, /invalid arguments: agent\. /],
  ["arguments of the wrong type", { args: "s3cret" }, /invalid arguments: args\. /],
])("refuses %s without quoting values", async (_name, fields, expected) => {
  const outcome = await (await start(async () => ({}))).send(fields);
  expect(outcome).toEqual({ status: "failed", kind: "refused", message: expect.stringMatching(expected) });
  expect(outcome.message).not.toContain("s3cret");
});

test("keeps an unexpected error's text out of the outcome, journal and log", async () => {
  const bridge = await start(async ({ agent }) => JSON.parse(agent.token));
  expect((await bridge.send()).message).toMatch(/unexpected SyntaxError/);
  expect(bridge.written()).toContain("dispatcher.test.ts");
  expect(bridge.written()).not.toContain("s3cret");
});

test("does not act if the intent cannot be written", async () => {
  const bridge = await start(async () => ({}));
  vi.spyOn(bridge.journal, "record").mockRejectedValue(Object.assign(new Error(), { code: "ENOSPC" }));
  expect((await bridge.send()).message).toMatch(/cannot write its journal \(ENOSPC\)/);
  expect(bridge.handler).not.toHaveBeenCalled();
});

test("shortens a failure's message, in the journal and the log too", async () => {
  const bridge = await start(() => Promise.reject(new CommandFailure("failed", "x".repeat(2_000_000))));
  expect((await bridge.send()).message).toHaveLength(4096);
  expect(bridge.written().length).toBeLessThan(10_000);
});

test("starts no more behind a node's overdue commands, but serves other nodes and a cancel", async () => {
  const bridge = await start((_args, { node, signal }) =>
    node === NODE ? aborted(signal) : Promise.resolve({}),
  );
  await Promise.all(Array.from({ length: 32 }, (_, at) => bridge.send({ id: `slow${at}`, waitMs: 0 })));
  await bridge.runs(32);
  expect(await bridge.send({ id: "later" })).toEqual({ status: "running" });
  expect(await bridge.send({ id: "other", node: OTHER_NODE })).toEqual(DONE);
  expect(bridge.handler).toHaveBeenCalledTimes(33);
  expect(await bridge.send({ id: "cancel", name: "commands.cancel" })).toEqual(DONE);
  await bridge.send({ id: "later", waitMs: 0 });
  await bridge.runs(34);
});

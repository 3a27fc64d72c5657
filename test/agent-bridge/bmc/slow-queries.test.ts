import { expect, onTestFinished, test, vi } from "vitest";
import { Dispatcher } from "../../../agent-bridge/dispatcher.ts";
import { eventually, gate, NODE, recordedLog } from "../core-fixtures.ts";
import { ipmiBmc } from "./control.ts";

test("a read that outlasts the wait is answered at its repeat, and only then runs anew", async () => {
  const slow = gate();
  const handler = vi.fn(() => slow.opened);
  const onFinished = vi.fn();
  const journal = { get: () => undefined };
  const dispatcher = new Dispatcher({
    handlers: { "bios.get": handler },
    journal,
    log: recordedLog(),
    onFinished,
  });
  onTestFinished(() => dispatcher.stop());
  const send = (waitMs) =>
    dispatcher.dispatch({ id: "q", node: NODE, name: "bios.get", args: { bmc: ipmiBmc(623) }, waitMs });

  expect(await send(0)).toEqual({ status: "running" });
  slow.open({ settings: null });
  await expect.poll(() => onFinished.mock.calls.length, eventually).toBe(1);
  expect(await send(0)).toEqual({ status: "done", value: { settings: null } });
  expect(handler).toHaveBeenCalledTimes(1);
  await send(20_000);
  expect(handler).toHaveBeenCalledTimes(2);
});

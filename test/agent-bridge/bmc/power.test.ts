import { expect, test } from "vitest";
import { setPower } from "../../../agent-bridge/bmc/power.ts";
import { type Checkpoint, CommandFailure } from "../../../agent-bridge/handler.ts";
import { newRun } from "./control.ts";

/** A BMC that reports these states in turn, and then the last one for ever. */
function reporting(...states) {
  const requests = [];
  async function powerState() {
    const state = states.length > 1 ? states.shift() : states[0];
    if (state instanceof Error) throw state;
    return state;
  }
  return { requests, powerState, requestPower: async (action) => void requests.push(action) };
}

const change = (bmc, target, run = {}, timeoutSeconds = 20) =>
  setPower(bmc, { target, timeoutSeconds }, newRun(run));

test.each([
  ["on", ["on"], []],
  ["off", ["off"], []],
  ["on", ["off", "off", "on"], ["on"]],
  ["on", ["turning-on", "on"], []],
  ["on", ["turning-off", "off", "on"], ["on"]],
  ["off", ["turning-off", "off"], ["off"]],
  ["off", ["on", new CommandFailure("unreachable", "gone"), "off"], ["off"]],
  ["reboot", ["off", "off", "on"], ["on"]],
  ["soft-reboot", ["on", "off", "off", "on"], ["soft-off", "on"]],
])("%s through the states %j sends %j", async (target, states, requests) => {
  const bmc = reporting(...states);
  expect(await change(bmc, target)).toBe(states.at(-1));
  expect(bmc.requests).toEqual(requests);
});

test.each([1, 2, 3, 4, 5, 6])(
  "a reboot that crashes at its point %i cycles the machine once",
  async (crashAt) => {
    const requests = [];
    let resumed: Checkpoint | undefined;
    let points = 0;
    const between = async (act) => {
      if (++points === crashAt) throw new Error("crash");
      act();
      if (++points === crashAt) throw new Error("crash");
    };
    const bmc = {
      powerState: async () => requests.at(-1) ?? "on",
      requestPower: (action) => between(() => requests.push(action)),
    };
    const checkpoint = (progress) =>
      between(() => {
        resumed = progress;
      });
    await expect(change(bmc, "reboot", { checkpoint })).rejects.toThrow("crash");
    await change(bmc, "reboot", { checkpoint, resumed });
    expect(requests).toEqual(["off", "on"]);
  },
);

test("a refused request is no failure if the machine got there anyway", async () => {
  const requestPower = () => Promise.reject(new CommandFailure("failed", "Not in this state."));
  expect(await change({ ...reporting("on", "off"), requestPower }, "off")).toBe("off");
  await expect(change({ ...reporting("on"), requestPower }, "off")).rejects.toThrow("Not in this state.");
});

test("an ignored shutdown times out with advice", async () => {
  await expect(change(reporting("on"), "soft-off", {}, 0.05)).rejects.toThrow(/still on.*power button/);
});

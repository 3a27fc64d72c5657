import { describe, expect, test } from "vitest";
import { WorkDriver } from "../../../src/work/driver.ts";
import { afterFailure, afterSuccess, commandId, currentStep, planWork } from "../../../src/work/plan.ts";

const planned = () => planWork("test", { requestId: "req-1", actor: null }, ["a", "b", "c"]);

describe("a plan", () => {
  test("runs discovered steps before the rest", () => {
    expect(afterSuccess(planned(), ["x", "y"])).toMatchObject({ steps: ["a", "x", "y", "b", "c"], at: 1 });
  });

  test("replaces what is left with the clean-up, under new command ids", () => {
    const failing = afterSuccess(planned());
    const failed = afterFailure(failing, "Broke.", ["undo"]);
    expect(failed).toMatchObject({ steps: ["a", "b", "undo"], failure: { message: "Broke.", step: "b" } });
    expect(currentStep(failed)).toBe("undo");
    expect(commandId(failed)).not.toBe(commandId(failing));
  });

  test("passes over a failed clean-up step, and tells of it after the first cause", () => {
    const failed = afterFailure(afterFailure(planned(), "Broke.", ["undo", "tidy"]), "Stuck.", ["again"]);
    expect(currentStep(failed)).toBe("tidy");
    expect(failed.failure).toEqual({ message: "Broke. Cleaning up failed too: Stuck.", step: "a" });
  });
});

describe("the driver", () => {
  function drive(turns) {
    const seen = [];
    const driver = new WorkDriver({
      async takeTurn() {
        seen.push("begin");
        const turn = await turns.shift()(driver);
        seen.push("end");
        return turn;
      },
      setAlarm: async (inMs) => void seen.push(inMs),
      onFault: (error) => seen.push(error.message),
    });
    return driver.wake().then(() => seen);
  }

  test("goes on until the work waits, and sets the alarm for then", async () => {
    expect(await drive([() => "next", () => 1234])).toEqual(["begin", "end", "begin", "end", 1234]);
  });

  test("answers wakes during a turn with one more turn, never a second at once", async () => {
    const woken = (driver) => {
      driver.wake();
      driver.wake();
      return "idle";
    };
    expect(await drive([woken, () => "idle"])).toEqual(["begin", "end", "begin", "end"]);
  });

  test("sets the alarm after a fault", async () => {
    expect(await drive([() => Promise.reject(new Error("lost"))])).toEqual(["begin", "lost", 2000]);
  });

  test("waits longer after each fault in a row, so that an overloaded database can recover", async () => {
    const fault = () => Promise.reject(new Error("overloaded"));
    const turns = [...Array(6).fill(fault), async () => 1, fault];
    const alarms = [];
    const setAlarm = async (inMs) => void alarms.push(inMs);
    const driver = new WorkDriver({ takeTurn: () => turns.shift()(), setAlarm, onFault() {} });
    while (turns.length > 0) await driver.wake();
    expect(alarms).toEqual([2000, 4000, 8000, 16_000, 30_000, 30_000, 1, 2000]);
  });
});

import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Feed } from "../../../agent-bridge/ovn/feed.ts";
import { eventually, recordedLog } from "../core-fixtures.ts";
import { network } from "./scripted-record.ts";

/** Each call of the returned function serves these pages, and then fails the next fetch. */
function following() {
  let pages = [];
  const exchange = async () => {
    if (pages.length === 0) throw new Error("away");
    return { restart: false, units: [], cursor: "c", mark: null, more: true, sequence: 1, ...pages.shift() };
  };
  const feed = new Feed({ exchange }, recordedLog());
  onTestFinished(() => feed.stop());
  return async (...next) => {
    pages = next;
    feed.problem = undefined;
    feed.refresh();
    await expect.poll(() => pages.length === 0 && feed.problem, eventually).toContain("away");
    return { units: [...feed.units.keys()], mark: feed.position?.mark, loads: feed.loads };
  };
}

test("has caught up at the first whole state, though the record never rests", async () => {
  const busy = { restart: false, units: [], cursor: "c", mark: "1", more: true, sequence: 1 };
  const feed = new Feed(
    { exchange: (_path, _sent, _schema, signal) => sleep(5, busy, { signal }) },
    recordedLog(),
  );
  onTestFinished(() => feed.stop());
  await expect.poll(feed.refresh(), eventually).toBe(true);
});

test("takes in nothing of a load until its last page, and then drops what it lacks", async () => {
  const serve = following();
  expect(await serve({ restart: true, units: [network("a")] })).toEqual({
    units: [],
    mark: undefined,
    loads: 0,
  });
  const whole = { units: ["a", "b"], mark: "1", loads: 1 };
  expect(await serve({ units: [network("b")], mark: "1" })).toEqual(whole);
  expect(await serve({ restart: true, units: [network("x")] })).toEqual(whole);
  expect(await serve({ restart: true, units: [network("b")], mark: "2" })).toEqual({
    units: ["b"],
    mark: "2",
    loads: 2,
  });
  expect(await serve({ units: [{ id: "b", rows: [] }], mark: "3" })).toEqual({
    units: [],
    mark: "3",
    loads: 2,
  });
});

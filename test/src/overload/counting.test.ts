import { expect, onTestFinished, test, vi } from "vitest";
import { retryAfterMs } from "../../../src/bridges/protocol/retry-after.ts";
import { Allowances, MOST_SENDERS } from "../../../src/overload/allowances.ts";
import { Backlog, MOST_WAITING, MOST_WAITING_CHARACTERS } from "../../../src/overload/backlog.ts";
import { Occupancy } from "../../../src/overload/occupancy.ts";
import { Room } from "../../../src/overload/room.ts";
import { overloadSettings } from "../../../src/overload/settings-schema.ts";
import { gate } from "../../agent-bridge/core-fixtures.ts";

function passed(allowances, sender, { rate, count, from = 0, overMs = 0 }) {
  let taken = 0;
  for (let at = 0; at < count; at++) if (allowances.take(sender, rate, from + (at * overMs) / count)) taken++;
  return taken;
}

test("a sender gets ten seconds' worth at once, then its rate, and holds up no other", () => {
  const allowances = new Allowances();
  expect(passed(allowances, "a", { rate: 5, count: 1000 })).toBe(50);
  expect(passed(allowances, "b", { rate: 5, count: 1000 })).toBe(50);
  expect(passed(allowances, "a", { rate: 5, count: 1000, from: 2000 })).toBe(10);
  expect(passed(allowances, "a", { rate: 5, count: 1000, from: 3_600_000 })).toBe(50);
});

test("the default rate lets 10,000 requests a second through for a minute", () => {
  const rate = overloadSettings.rate_per_credential.default;
  expect(passed(new Allowances(), "a", { rate, count: 600_000, overMs: 60_000 })).toBe(600_000);
});

test("only so many senders are remembered", () => {
  const allowances = new Allowances();
  for (let at = 0; at < 2.5 * MOST_SENDERS; at++) allowances.take(String(at), 1, 0);
  expect(allowances.size).toBeLessThanOrEqual(MOST_SENDERS);
});

test("what is never given back stops counting, and a late return takes nothing from others", () => {
  const occupancy = new Occupancy(1000);
  const giveBack = occupancy.take(5, 900);
  occupancy.take(1, 1900);
  expect([occupancy.held(1999), occupancy.held(2000)]).toEqual([6, 1]);
  giveBack();
  expect([occupancy.held(2000), occupancy.held(9000)]).toEqual([1, 0]);
});

test("a request that waits for room gets it when another leaves, even by failing, or 503 after a minute", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [room, first, ran] = [new Room(1, 600_000), gate(), []];
  const failed = room
    .use(1, () => first.opened.then(() => Promise.reject(new Error("failed"))))
    .catch(String);
  void room.use(1, () => ran.push("second") && gate().opened);
  const third = room.use(1, async () => ran.push("third")).catch(({ status }) => status);
  expect(ran).toEqual([]);
  first.open();
  await failed;
  await vi.advanceTimersByTimeAsync(0);
  expect(ran).toEqual(["second"]);
  await vi.advanceTimersByTimeAsync(62_000);
  expect([await third, ran]).toEqual([503, ["second"]]);
});

test("a source that holds nothing finds room in a full place, up to twice its size", () => {
  const occupancy = new Occupancy(1000);
  const areShutOut = (now) => ["a", "b", "c", undefined].map((source) => occupancy.isFull(2, now, source));
  occupancy.take(2, 0, "a");
  const giveBack = occupancy.take(1, 1000, "b");
  expect(areShutOut(1000)).toEqual([true, true, false, true]);
  giveBack();
  expect(areShutOut(1000)).toEqual([true, false, false, true]);
  occupancy.take(2, 1000, "c");
  expect(areShutOut(1000)).toEqual([true, true, true, true]);
});

test.each([
  ["calls", MOST_WAITING, ""],
  ["characters", 2, "x".repeat(MOST_WAITING_CHARACTERS / 2)],
])("an object with too many %s waiting starts no more, until they have ended", async (_, count, request) => {
  const [backlog, { opened, open }] = [new Backlog("this node"), gate()];
  const failing = () => opened.then(() => Promise.reject(new Error("failed")));
  const waiting = Promise.allSettled(Array.from({ length: count }, () => backlog.run(request, failing)));
  await expect(backlog.run("", () => expect.unreachable())).rejects.toMatchObject({
    status: 503,
    headers: { "Retry-After": "2" },
  });
  open();
  expect(new Set((await waiting).map(({ reason }) => reason.message))).toEqual(new Set(["failed"]));
  expect(await backlog.run("", async () => "ran")).toBe("ran");
});

test.each([
  ["2", 2000],
  ["86400", 60_000],
  ["Fri, 01 Jan 2100 00:00:00 GMT", 60_000],
  ["Sat, 01 Jan 2000 00:00:00 GMT", 0],
  ["soon", 0],
  [null, 0],
])("Retry-After: %s is a wait of %d ms", (header, ms) => expect(retryAfterMs(header)).toBe(ms));

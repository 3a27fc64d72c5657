import { expect, test } from "vitest";
import { Locks } from "../../../../src/cluster/jobs/locks.ts";

function table() {
  const woken = [];
  return { woken, locks: new Locks((job) => woken.push(job)) };
}

test("a lock goes to the most urgent waiter, and then to the oldest", () => {
  const { locks, woken } = table();
  const granted = [
    [1, 0],
    [3, 0],
    [2, 0],
    [4, -10],
  ].map(([job, priority]) => locks.take(job, priority, ["a", 1]));
  expect(granted).toEqual([true, false, false, false]);
  locks.release(1);
  expect(locks.take(2, 0, ["a", 1])).toBe(false);
  expect(locks.take(4, -10, ["a", 1])).toBe(true);
  locks.release(4);
  expect(woken).toEqual([4, 2]);
});

test("sharers do not overtake a job that waits to have the lock alone", () => {
  const { locks, woken } = table();
  const granted = [null, null, 1, null].map((limit, job) => locks.take(job, 0, ["a", limit]));
  expect(granted).toEqual([true, true, false, false]);
  locks.release(0);
  expect(woken).toEqual([]);
  locks.release(1);
  expect(woken).toEqual([2]);
});

test("restored holders keep a lock whose limit has since been lowered", () => {
  const { locks } = table();
  for (const job of [1, 2]) locks.restore(job, [["running", 5]]);
  expect(locks.take(3, 0, ["running", 2])).toBe(false);
  locks.release(1);
  expect(locks.take(3, 0, ["running", 2])).toBe(true);
});

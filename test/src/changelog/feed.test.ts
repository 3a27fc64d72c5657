import { afterEach, expect, test, vi } from "vitest";
import { nudgeFeed } from "../../../src/changelog/feed.ts";

afterEach(() => vi.useRealTimers());

test("a burst of commits makes one nudge at once and one after it, which tells the bridges if any asked", async () => {
  // Later than any nudge of another test, since the module remembers its last.
  vi.useFakeTimers({ now: Date.now() + 5000 });
  const nudge = vi.fn();
  const context = { env: { FEED: { getByName: () => ({ nudge }) } }, defer() {} };
  for (const bridgesToo of [false, false, true, false]) nudgeFeed(context, bridgesToo);
  expect(nudge.mock.calls).toEqual([[false]]);
  await vi.runAllTimersAsync();
  expect(nudge.mock.calls).toEqual([[false], [true]]);
});

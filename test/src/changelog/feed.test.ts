import { afterEach, expect, test, vi } from "vitest";

afterEach(() => vi.useRealTimers());

test("a burst of commits makes one nudge at once and one after it, which tells the bridges if any asked", async () => {
  // A copy of the module, which remembers no nudge of another test.
  const { nudgeFeed } = await import("../../../src/changelog/feed.ts?own");
  vi.useFakeTimers();
  const nudge = vi.fn();
  const context = { env: { FEED: { getByName: () => ({ nudge }) } }, defer() {} };
  for (const bridgesToo of [false, false, true, false]) nudgeFeed(context, bridgesToo);
  expect(nudge.mock.calls).toEqual([[false]]);
  await vi.runAllTimersAsync();
  expect(nudge.mock.calls).toEqual([[false], [true]]);
});

import { afterEach, describe, expect, it, vi } from "vitest";
import { isFresh } from "../../../src/metrics/census.ts";
import { expose } from "../../../src/metrics/exposition.ts";
import { histogramFamilies, MOST_SERIES, seriesOf, Tally } from "../../../src/metrics/histograms.ts";
import { observe } from "../../../src/metrics/recording.ts";

const STEPS = "rackwire_node_step_duration_seconds";
const labelsOf = (step) => ({ kind: "clean", step, outcome: "success" });
const stepOf = (step, seconds = 1) => seriesOf(STEPS, labelsOf(step), seconds);

describe("a tally", () => {
  it("adds observations up in buckets that include their bound, and keeps a label as text", () => {
    const tally = new Tally();
    for (const seconds of [0.1, 2, 100_000]) tally.add(stepOf('a"\\\nb', seconds));
    const labels = String.raw`kind="clean",step="a\"\\\nb",outcome="success"`;
    expect(expose(histogramFamilies(tally.all())).split("\n")).toEqual(
      expect.arrayContaining([
        `${STEPS}_bucket{${labels},le="0.1"} 1`,
        `${STEPS}_bucket{${labels},le="0.5"} 1`,
        `${STEPS}_bucket{${labels},le="2"} 2`,
        `${STEPS}_bucket{${labels},le="86400"} 2`,
        `${STEPS}_bucket{${labels},le="+Inf"} 3`,
        `${STEPS}_sum{${labels}} 100002.1`,
        `${STEPS}_count{${labels}} 3`,
      ]),
    );
  });

  it("counts series beyond its limit as other, and goes on counting those that it has", () => {
    const tally = new Tally();
    for (let at = 0; at < MOST_SERIES + 5; at++) tally.add(stepOf(`step${at}`));
    tally.add(stepOf("step0"));
    const all = tally.all();
    expect(all).toHaveLength(MOST_SERIES + 1);
    expect(all[0]).toMatchObject({ labels: { step: "step0" }, sum: 2 });
    expect(all.at(-1)).toMatchObject({ labels: { step: "other" }, sum: 5 });
  });

  it("leaves out what another release measured differently", () => {
    const tally = new Tally();
    tally.add({ ...stepOf("a"), counts: [1, 1] });
    tally.add({ ...stepOf("a"), name: "rackwire_unknown_seconds" });
    expect(tally.all()).toEqual([]);
  });
});

describe("an isolate", () => {
  afterEach(() => vi.useRealTimers());

  function isolate() {
    vi.useFakeTimers();
    const add = vi.fn(async (_batch) => {});
    const context = {
      env: { METRICS: { getByName: () => ({ add }) } },
      defer: (work) => work.catch(() => {}),
    };
    return {
      add,
      count: () => observe(context, STEPS, labelsOf("a"), Date.now()),
      sent: () => add.mock.calls.map(([batch]) => batch[0].counts.at(-1)),
    };
  }

  it("sends many observations in one call, unasked, and never sends a failed batch again", async () => {
    const { add, count, sent } = isolate();
    add.mockRejectedValueOnce(new Error("The object was reset."));
    for (let at = 0; at < 1000; at++) count();
    await vi.runAllTimersAsync();
    count();
    await vi.runAllTimersAsync();
    expect(sent()).toEqual([1000, 1]);
  });

  it("goes on sending after the invocation that was to send has been cut short", async () => {
    const { count, sent } = isolate();
    count();
    const now = Date.now();
    vi.clearAllTimers();
    vi.setSystemTime(now + 10_000);
    count();
    await vi.runAllTimersAsync();
    expect(sent()).toEqual([2]);
  });
});

it.each([
  [999, 0, false],
  [10_000, 9999, true],
  [10_000, 10_000, false],
  [100_000, 99_000, true],
  [100_000, -1, false],
])("a census of %i nodes that is %i ms old is used again: %s", (value, ageMs, wanted) => {
  expect(isFresh({ at: 0, nodes: [{ value }], guests: [], hosts: [] }, ageMs)).toBe(wanted);
});

import { expect, onTestFinished, test } from "vitest";
import { MAX_PENDING_REPORTS, Reporter } from "../../agent-bridge/reporter.ts";
import { eventually, recordedLog } from "./core-fixtures.ts";

const finished = (node) => ({ type: "finished", node: `${node}` });

function reporterFailing(failures) {
  const batches = [];
  let calls = 0;
  const report = async (batch) => {
    if (calls++ < failures) throw new Error("down");
    batches.push(batch);
  };
  const reporter = new Reporter({ report }, recordedLog());
  onTestFinished(() => reporter.stop());
  return { reporter, batches, delivered: () => expect.poll(() => batches.flat(), eventually) };
}

test("retries until delivered, merging equal reports into batches of a hundred", async () => {
  const { reporter, batches, delivered } = reporterFailing(2);
  for (let index = 0; index < 300; index++) reporter.post(finished(index % 150));
  await delivered().toHaveLength(150);
  expect(batches.map((batch) => batch.length)).toEqual([100, 50]);
});

test("sends a report again if it was made again while in flight", async () => {
  const { reporter, delivered } = reporterFailing(0);
  reporter.post(finished(1));
  reporter.post(finished(1));
  await delivered().toEqual([finished(1), finished(1)]);
});

test("replaces an overlong backlog with one connected report", async () => {
  const { reporter, delivered } = reporterFailing(1);
  for (let index = 0; index <= MAX_PENDING_REPORTS; index++) reporter.post(finished(index));
  await delivered().toEqual([{ type: "connected" }]);
});

import { appendFileSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Journal } from "../../agent-bridge/journal.ts";
import { NODE, recordedLog, scratchDirectory } from "./core-fixtures.ts";

const intent = (id) => ({ id: `${id}`, node: NODE, name: "power.set" });
const done = (id) => ({ ...intent(id), outcome: { status: "done", value: {} } });

function setUp(limits = {}) {
  const directory = scratchDirectory();
  const log = recordedLog();
  onTestFinished(() => void vi.restoreAllMocks());
  async function reopen() {
    const journal = await Journal.open(directory, log, limits);
    onTestFinished(() => journal.close());
    return journal;
  }
  return { path: `${directory}/journal.jsonl`, log, reopen };
}

async function spyOnFiles(path, method) {
  const handle = await open(path);
  await handle.close();
  return vi.spyOn(Object.getPrototypeOf(handle), method);
}

test("survives a torn last line, and goes on appending after it", async () => {
  const { path, log, reopen } = setUp();
  await (await reopen()).record(done(1));
  appendFileSync(path, '{"id":"2","no');
  await (await reopen()).record({ ...intent(3), checkpoint: { wasOff: true } });
  const journal = await reopen();
  expect(journal.get("1")).toMatchObject(done(1));
  expect(journal.get("3").checkpoint).toEqual({ wasOff: true });
  expect(log.text()).toBe("");
});

test("warns of a damaged line and keeps the rest", async () => {
  const { path, log, reopen } = setUp();
  const journal = await reopen();
  appendFileSync(path, "\0\0\0\n");
  await journal.record(done(1));
  expect((await reopen()).get("1")).toMatchObject(done(1));
  expect(log.text()).toContain("damaged");
});

test("shares one fsync among entries that arrive together", async () => {
  const { path, reopen } = setUp();
  const journal = await reopen();
  const datasync = await spyOnFiles(path, "datasync");
  await Promise.all(Array.from({ length: 100 }, (_, id) => journal.record(intent(id))));
  expect(datasync).toHaveBeenCalledTimes(1);
  expect((await reopen()).unfinished(NODE)).toHaveLength(100);
});

test("recovers from a write that failed half way", async () => {
  const { path, reopen } = setUp();
  const journal = await reopen();
  (await spyOnFiles(path, "appendFile")).mockImplementationOnce(async () => {
    appendFileSync(path, '{"id');
    throw new Error("disk full");
  });
  await expect(journal.record(intent(1))).rejects.toThrow("disk full");
  await journal.record(done(2));
  expect((await reopen()).get("2")).toMatchObject(done(2));
});

test("keeps outcomes for a week", async () => {
  const { reopen } = setUp();
  await (await reopen()).record(done(1));
  const now = Date.now();
  const afterDays = async (days) => {
    vi.spyOn(Date, "now").mockReturnValue(now + days * 86_400_000);
    return (await reopen()).get("1");
  };
  expect(await afterDays(6)).toMatchObject(done(1));
  expect(await afterDays(8)).toBeUndefined();
});

test("keeps an unfinished command however old it is", async () => {
  const { reopen } = setUp();
  await (await reopen()).record(intent(1));
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 90 * 86_400_000);
  expect((await reopen()).unfinished(NODE)).toHaveLength(1);
});

test("stays bounded while running, dropping the oldest outcomes but no unfinished command", async () => {
  const { path, reopen } = setUp({ maxEntries: 5, compactAfterLines: 5 });
  const journal = await reopen();
  await journal.record(intent("unfinished"));
  for (let id = 0; id < 40; id++) await journal.record(done(id));
  expect(readFileSync(path, "utf8").trim().split("\n").length).toBeLessThanOrEqual(10);
  const reopened = await reopen();
  expect(["unfinished", "0", "39"].filter((id) => reopened.get(id))).toEqual(["unfinished", "39"]);
});

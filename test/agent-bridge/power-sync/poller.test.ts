import { expect, onTestFinished, test, vi } from "vitest";
import { Poller } from "../../../agent-bridge/power-sync/poller.ts";
import { Precedence } from "../../../agent-bridge/power-sync/precedence.ts";

const node = (uuid, power, address = uuid) => ({
  uuid,
  power,
  revision: 1,
  watch: "change",
  bmc: { address },
});

/** One round, over machines that are all on. */
function pollOnce(
  nodes,
  { precedence = new Precedence(), read = async () => ({ power: "on" }), onAsk = () => {} } = {},
) {
  const seen = { readings: [], restored: [] };
  const log = { info: vi.fn(), warn: vi.fn() };
  const poller = new Poller({
    roster: {
      isCurrent: true,
      polling: { intervalSeconds: 3600, retries: 3 },
      nodes: () => nodes,
      get: (uuid) => nodes.find((each) => each.uuid === uuid),
    },
    bmcs: {
      ask: (_bmc, { signal }) => read(signal),
      handlers: { "power.set": async (_args, run) => seen.restored.push(run.node) },
    },
    uplink: {
      async exchange(_path, { readings }) {
        seen.readings.push(...readings.map((each) => each.node));
        await onAsk();
        return { restore: readings.map((each) => ({ node: each.node, power: "off" })), outdated: [] };
      },
    },
    precedence,
    hasUntoldAction: (uuid) => uuid === "changed-on-site",
    log,
  });
  onTestFinished(() => poller.stop());
  return vi.waitUntil(() => log.info.mock.calls.some(([message]) => message.startsWith("Polled")) && seen);
}

test("reports only what differs from the record, and not what an operator on site has yet to report", async () => {
  const nodes = [node("same", "on"), node("other", "off"), node("changed-on-site", "off")];
  expect(await pollOnce(nodes)).toEqual({ readings: ["other"], restored: ["other"] });
});

test("reports a change of health", async () => {
  const nodes = [
    { ...node("well", "on"), health: "OK" },
    { ...node("ailing", "on"), health: "Warning" },
  ];
  const read = async () => ({ power: "on", health: "OK" });
  expect((await pollOnce(nodes, { read })).readings).toEqual(["ailing"]);
});

test("restores nothing if a command has come and gone since the reading", async () => {
  const precedence = new Precedence();
  const onAsk = () => precedence.command("a", undefined, async () => {});
  const seen = await pollOnce([node("a", "off"), node("b", "off")], { precedence, onAsk });
  expect(seen).toEqual({ readings: ["a", "b"], restored: ["b"] });
});

test("gives up a slow read when a command comes for another machine behind the same BMC", async () => {
  const precedence = new Precedence();
  const read = (signal) => new Promise((_resolve, reject) => signal.addEventListener("abort", reject));
  const round = pollOnce([node("blade-1", "off", "chassis")], { precedence, read });
  await precedence.command("blade-2", { address: "chassis" }, async () => {});
  expect(await round).toEqual({ readings: [], restored: [] });
});

test("passes over a BMC that is busy with a command", async () => {
  const precedence = new Precedence();
  const round = () => pollOnce([node("a", "off", "chassis")], { precedence });
  expect(await precedence.command("b", { address: "chassis" }, round)).toEqual({
    readings: [],
    restored: [],
  });
});

import { Duplex } from "node:stream";
import { setImmediate as settle } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Streams } from "../../../agent-bridge/streams/streams.ts";
import { STREAM_WINDOW_BYTES } from "../../../src/bridges/protocol/streams.ts";
import { ipmiBmc } from "../bmc/control.ts";

const CHUNK = 16 * 1024;

/** A stream to a device that always has more to say, and takes a write only when the test lets it. */
function open(opening = {}) {
  const [frames, writes, signals] = [[], [], []];
  const device = new Duplex({
    read: () => void setImmediate(() => device.push(Buffer.alloc(CHUNK))),
    write: (_data, _encoding, done) => writes.push(done),
  });
  const source = async (_args, signal) => signals.push(signal) && device;
  const streams = new Streams({ "serial-over-lan": source }, (frame) => frames.push(frame));
  onTestFinished(() => streams.closeAll());
  const args = { node: "n", bmc: ipmiBmc(623) };
  streams.receive({
    type: "stream.open",
    id: "s",
    kind: "serial-over-lan",
    args,
    acknowledges: true,
    ...opening,
  });
  const ofType = (wanted) => frames.filter(({ type }) => type === `stream.${wanted}`);
  const sent = () => ofType("data").reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, "base64"), 0);
  return { streams, writes, signals, ofType, sent };
}

test("reads a device no further than a window ahead of the client", async () => {
  const { streams, sent } = open();
  for (let turn = 0; turn < 50; turn++) await settle();
  expect(sent()).toBe(STREAM_WINDOW_BYTES);
  streams.receive({ type: "stream.ack", id: "s", bytes: CHUNK });
  for (let turn = 0; turn < 50; turn++) await settle();
  expect(sent()).toBe(STREAM_WINDOW_BYTES + CHUNK);
});

test("goes on by itself for a client that sends no acknowledgements", async () => {
  const { sent } = open({ acknowledges: false });
  await vi.waitFor(() => expect(sent()).toBe(2 * STREAM_WINDOW_BYTES), { timeout: 10_000 });
});

test("acknowledges input only once the device has taken it", async () => {
  const { streams, writes, ofType } = open();
  streams.receive({ type: "stream.data", id: "s", base64: btoa("abc") });
  await vi.waitUntil(() => writes[0]);
  expect(ofType("ack")).toEqual([]);
  writes[0]();
  await vi.waitFor(() => expect(ofType("ack")).toEqual([{ type: "stream.ack", id: "s", bytes: 3 }]));
});

test("lets go of the device when the tunnel ends", () => {
  const { streams, signals } = open();
  streams.closeAll();
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test.for([{ kind: "constructor" }, { args: {} }])("refuses to open %o, and says so", async (opening) => {
  const { ofType } = open(opening);
  await vi.waitFor(() => expect(ofType("close")[0].reason).toContain("cannot open"));
});

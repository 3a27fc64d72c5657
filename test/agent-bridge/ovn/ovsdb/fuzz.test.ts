import { Duplex } from "node:stream";
import { expect, test } from "vitest";
import { Connection, OvsdbError } from "../../../../agent-bridge/ovn/ovsdb/connection.ts";
import { Framer } from "../../../../agent-bridge/ovn/ovsdb/framing.ts";
import { fuzz, randomJson, randomText, spoilJson, spoilText } from "../../../support/fuzz.ts";

function chunksOf({ below, pick }, bytes) {
  const chunks = [];
  for (let at = 0, most = pick([2, 8, 200]); at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + below(most)));
  return chunks;
}

function framed(chunks) {
  const [framer, messages] = [new Framer(), []];
  try {
    for (const chunk of chunks) for (const message of framer.push(chunk)) messages.push(message);
    return { messages };
  } catch (error) {
    return { messages, error: error.name };
  }
}

/** Current V8 can misread a key that has an escape (docs/limits.md). To the framer, keys are strings like any other. */
function withPlainKeys(value) {
  if (Array.isArray(value)) return value.map(withPlainKeys);
  if (typeof value !== "object" || value === null) return value;
  const plain = (key) => JSON.stringify(key).slice(1, -1).replace(/\\./g, "");
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [plain(key), withPlainKeys(item)]));
}

function randomStream(random) {
  const { many, pick } = random;
  const messages = many(5, () => withPlainKeys({ [randomText(random)]: randomJson(random) }));
  const spelt = messages.map(
    (each) => JSON.stringify(each, null, pick([0, 1, "\t"])) + pick(["", "\r\n", " "]),
  );
  return { messages, text: spelt.join("") };
}

fuzz("any chunks of a stream give its messages", { cases: 1000, kinds: [0, 5] }, (random, note) => {
  const { messages, text } = note(randomStream(random));
  expect(JSON.stringify(framed(chunksOf(random, Buffer.from(text))))).toBe(JSON.stringify({ messages }));
  return messages.length;
});

fuzz(
  "any chunks of a spoilt stream give the same messages and the same error",
  { cases: 1000, kinds: [undefined, "SyntaxError"] },
  (random, note) => {
    const bytes = Buffer.from(note(spoilText(random, randomStream(random).text)));
    if (random.oneIn(4)) bytes[random.below(bytes.length)] = random.below(256);
    const whole = framed([bytes]);
    expect([undefined, "SyntaxError"]).toContain(whole.error);
    expect(JSON.stringify(framed(chunksOf(random, bytes)))).toBe(JSON.stringify(whole));
    return whole.error;
  },
);

test("the messages before a fault are given, even if they came in its chunk", () => {
  expect(framed([Buffer.from('{"id":1}x')])).toEqual({ messages: [{ id: 1 }], error: "SyntaxError" });
});

test("a deep message, and a long one in many chunks, are read", () => {
  const deep = Buffer.from(`${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`);
  const long = ['{"a":"', ...Array(200_000).fill("x"), '"}'].map((each) => Buffer.from(each));
  const { messages, error } = framed([deep, ...long]);
  expect([error, messages.length, messages[1].a.length]).toEqual([undefined, 2, 200_000]);
});

const ANSWERS = [
  { id: 1, result: [{ uuid: ["uuid", "u"] }, {}], error: null },
  { id: 1, result: [{ error: "constraint violation", details: "why" }, null], error: null },
  { id: 2, result: { locked: true }, error: null },
  { id: 3, result: null, error: { error: "unknown database" } },
  { id: 3, result: {}, error: null },
  { id: "e", method: "echo", params: [] },
  { id: null, method: "update2", params: [0, {}] },
  { id: null, method: "stolen", params: ["lock"] },
];

fuzz(
  "whatever a server says, every call ends, with its result or an OvsdbError",
  { cases: 500, kinds: ["fulfilled", "rejected"] },
  async (random, note) => {
    const said = random.shuffled(ANSWERS).map((each) => (random.oneIn(4) ? spoilJson(random, each) : each));
    const socket = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    const connection = new Connection(socket);
    const calls = Promise.allSettled([
      connection.transact("db", []),
      connection.lock("lock", () => {}),
      connection.monitor("db", {}, () => {}),
    ]);
    const text = note(said.map((each) => JSON.stringify(each)).join(""));
    for (const chunk of chunksOf(random, Buffer.from(text)))
      if (connection.isOpen) socket.emit("data", chunk);
    connection.close("done");
    const outcomes = await calls;
    for (const { reason } of outcomes) if (reason) expect(reason).toBeInstanceOf(OvsdbError);
    return outcomes[0].status;
  },
);

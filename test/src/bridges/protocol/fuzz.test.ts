/** The protocol's schemas, and the daemon's end of the tunnel. `overload/serving.test.ts` has the other end. */
import { readdirSync } from "node:fs";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { Dispatcher } from "../../../../agent-bridge/dispatcher.ts";
import { Tunnel } from "../../../../agent-bridge/tunnel.ts";
import { commands } from "../../../../src/bridges/protocol/commands.ts";
import { fromBridge, toBridge } from "../../../../src/bridges/protocol/tunnel.ts";
import { eventually, recordedLog } from "../../../agent-bridge/core-fixtures.ts";
import { mockControlPlane, TOKEN } from "../../../agent-bridge/mock-control-plane.ts";
import { fuzz, ODD_TEXTS, spoilJson, spoilText } from "../../../support/fuzz.ts";
import { randomMessage, UUID } from "./random-messages.ts";

const modules = await Promise.all(
  readdirSync("src/bridges/protocol").map(
    (file) => import(`../../../../src/bridges/protocol/${file.replace(/\.ts$/, "")}.ts`),
  ),
);
const SCHEMAS = [
  ...modules.flatMap((module) => Object.entries(module)).filter(([, each]) => each?.kind === "schema"),
  ...Object.entries(commands).flatMap(([name, { args, result }]) => [
    [`${name} args`, args],
    [`${name} result`, result],
  ]),
];

const sent = (value) => JSON.parse(JSON.stringify(value));

fuzz(
  "a schema refuses a message, or reads one that it reads the same after another trip",
  { cases: 3000, kinds: [true, false] },
  (random, note) => {
    const [name, schema] = random.pick(SCHEMAS);
    const made = randomMessage(random, schema);
    const { message } = note({ name, message: sent(random.oneIn(2) ? spoilJson(random, made) : made) });
    const { success, output } = v.safeParse(schema, message);
    // The one schema that reads text, and gives a document.
    if (success && name !== "control" && output !== undefined)
      expect(JSON.stringify(v.parse(schema, sent(output)))).toBe(JSON.stringify(output));
    return success;
  },
);

fuzz("either end skips the fields of a newer release", { cases: 1000, kinds: [true] }, (random, note) => {
  const { args, result } = random.pick(Object.values(commands));
  const schema = random.pick([fromBridge, toBridge, args, result]);
  const message = note(randomMessage(random, schema));
  const known = v.safeParse(schema, message);
  if (!known.success || !["object", "variant"].includes(schema.type)) return false;
  expect(v.parse(schema, { novelty: [1], ...message })).toEqual(known.output);
  return true;
});

test("no pattern of the protocol runs away on long text", () => {
  const patterns = new Set();
  const collect = (part) => {
    if (part instanceof RegExp) patterns.add(part);
    else if (typeof part === "object" && part !== null) Object.values(part).forEach(collect);
  };
  collect(SCHEMAS);
  expect(patterns.size).toBeGreaterThan(10);
  for (const pattern of patterns)
    for (const unit of ["a", "0", "a.", "a-", "a:", "a/", "a,", " "])
      expect(pattern.test(`${unit.repeat(100_000)}\0\n\0`), String(pattern)).toBeTypeOf("boolean");
});

test("a map whose keys are a user's keeps those that objects inherit", () => {
  const map = { prototype: "a", constructor: "b" };
  const { parameters } = commands["os.verify"].args.entries;
  expect(v.parse(parameters, map)).toEqual(map);
  expect(v.is(parameters, { "not a name": "a" })).toBe(false);
});

async function daemon() {
  const plane = await mockControlPlane();
  const log = recordedLog();
  const ran = [];
  const handlers = Object.fromEntries(
    Object.keys(commands).map((name) => [name, async (args) => ran.push({ name, args }) && {}]),
  );
  const journal = { get() {}, record: async () => {}, unfinished: () => [] };
  const dispatcher = new Dispatcher({ handlers, journal, log, onFinished() {} });
  const tunnel = new Tunnel({
    controlPlane: { url: plane.url, token: TOKEN },
    hello: { type: "hello", protocol: 1, software: "1", hardwareTypes: [] },
    log,
    onWelcome() {},
    onCommand: (command) => dispatcher.dispatch(command),
  });
  onTestFinished(() => tunnel.stop());
  await expect.poll(log.text, eventually).toMatch("Connected");
  return { plane, ran };
}

function commandIdOf(frame) {
  try {
    const { type, id } = JSON.parse(frame);
    return type === "command" && typeof id === "string" ? [id] : [];
  } catch {
    return [];
  }
}

fuzz(
  "the daemon answers each command once, runs only valid ones, and keeps its connection",
  { cases: 1, kinds: ["done failed"] },
  async (random, note) => {
    const { plane, ran } = await daemon();
    const frames = Array.from({ length: 1000 }, (_, at) => {
      const name = random.oneIn(20) ? random.pick(ODD_TEXTS) : random.pick(Object.keys(commands));
      const args = Object.hasOwn(commands, name) ? randomMessage(random, commands[name].args) : {};
      const command = { type: "command", id: `c${at}`, node: UUID, name, args, waitMs: 20_000 };
      const message = random.oneIn(3) ? randomMessage(random, toBridge) : command;
      const text = JSON.stringify(random.oneIn(3) ? spoilJson(random, message) : message);
      return random.oneIn(6) ? spoilText(random, text) : text;
    }).map((text) => Buffer.from(text));
    const owed = frames.map(String).flatMap(commandIdOf);
    for (const frame of frames) plane.seen.sockets[0].send(frame, { binary: random.oneIn(10) });
    await expect.poll(() => plane.seen.results.length, eventually).toBe(owed.length);

    const { results, dials } = plane.seen;
    expect([dials, results.map(({ id }) => id).sort()]).toEqual([1, owed.sort()]);
    for (const result of results) expect(v.is(fromBridge, note(result))).toBe(true);
    for (const { name, args } of ran) expect(v.is(commands[name].args, note(args))).toBe(true);
    const statuses = new Set(results.map(({ outcome }) => outcome.status));
    return ["done", "failed"].filter((each) => statuses.has(each)).join(" ");
  },
);

import { expect, test } from "vitest";
import { Framer } from "../../../../agent-bridge/ovn/ovsdb/framing.ts";

const MESSAGES = [{ text: 'é🦀 "}{" \\' }, { nested: [{ a: {} }] }, {}];
const STREAM = Buffer.from(`\n${MESSAGES.map((each) => JSON.stringify(each)).join(" ")}`);

test("finds the same messages wherever the chunks end, even inside a character or an escape", () => {
  for (let size = 1; size <= STREAM.length; size++) {
    const framer = new Framer();
    const found = [];
    for (let at = 0; at < STREAM.length; at += size)
      found.push(...framer.push(STREAM.subarray(at, at + size)));
    expect(found).toEqual(MESSAGES);
  }
});

test.each(["HTTP/1.1 400 Bad Request", "{nonsense}"])("refuses %s", (text) => {
  expect(() => [...new Framer().push(Buffer.from(text))]).toThrow(SyntaxError);
});

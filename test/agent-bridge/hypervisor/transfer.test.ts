import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CommandFailure } from "../../../agent-bridge/handler.ts";
import { offer, receive } from "../../../agent-bridge/hypervisor/transfer/channel.ts";
import { framed, unframed } from "../../../agent-bridge/hypervisor/transfer/frames.ts";

const DATA = Buffer.concat([Buffer.from("plain words"), randomBytes(300_000)]);
const newKey = () => randomBytes(32).toString("hex");

async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function offered(compression = "none", source = () => inPieces(DATA, 70_000)) {
  const channel = { address: "127.0.0.1", key: newKey(), compression };
  const reads = [];
  const { port, close } = await offer(channel, (signal) => reads.push(signal) && source());
  onTestFinished(close);
  const fetch = (more = {}) => buffer(receive({ ...channel, port, ...more }, new AbortController().signal));
  return { port, close, reads, fetch };
}

/** Passes the source's bytes through `edit`, and gives its own port. */
async function relay(port, edit) {
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.on("error", () => {}).pipe(far);
    far.on("error", () => {}).on("close", () => near.end());
    far.on("data", (chunk) => near.write(edit(chunk)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

test.for(["none", "gzip-slow"])(
  "the key gets the data whole each time, with compression %s",
  async (compression) => {
    const { fetch } = await offered(compression);
    for (const _ of [1, 2]) expect((await fetch()).equals(DATA)).toBe(true);
  },
);

test("a wrong key, or no TLS, is refused before the source is read, and the offer stands", async () => {
  const { port, reads, fetch } = await offered();
  await expect(fetch({ key: newKey() })).rejects.toThrow(`The transfer from 127.0.0.1, port ${port}, failed`);
  const bare = connect(port, "127.0.0.1").on("error", () => {});
  await new Promise((resolve) => bare.end("the data, please\n").resume().on("close", resolve));
  expect(reads).toEqual([]);
  expect((await fetch()).equals(DATA)).toBe(true);
});

test("a withdrawn offer serves nobody", async () => {
  const { close, fetch } = await offered();
  await close();
  await expect(fetch()).rejects.toThrow("ECONNREFUSED");
});

test("the data cannot be read on its way, and a changed byte fails the transfer", async () => {
  const { port, fetch } = await offered();
  const seen = [];
  await fetch({ port: await relay(port, (chunk) => seen.push(chunk) && chunk) });
  expect(Buffer.concat(seen).length).toBeGreaterThan(DATA.length);
  expect(Buffer.concat(seen).includes("plain words")).toBe(false);

  const flipped = (chunk) => (chunk.length > 5000 ? chunk.with(4000, chunk[4000] ^ 1) : chunk);
  await expect(fetch({ port: await relay(port, flipped) })).rejects.toThrow("failed");
});

test("the source's failure reaches the other host, even after data", async () => {
  const { fetch } = await offered("gzip", async function* () {
    yield DATA;
    throw new CommandFailure("failed", "cannot mount");
  });
  await expect(fetch()).rejects.toThrow("At the source: cannot mount");
});

test("frames read the same however they are split, and no cut passes for the end", async () => {
  const data = DATA.subarray(0, 20);
  const wire = await buffer(framed(inPieces(data, 7)));
  for (let size = 1; size <= wire.length; size++) {
    expect(await buffer(unframed(inPieces(wire, size)))).toEqual(data);
    await expect(buffer(unframed(inPieces(wire.subarray(0, size - 1), 3)))).rejects.toThrow("before the end");
  }
});

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Connection } from "../../../../agent-bridge/ovn/ovsdb/connection.ts";
import { Framer } from "../../../../agent-bridge/ovn/ovsdb/framing.ts";
import { eventually } from "../../core-fixtures.ts";

const PATIENT = { probeMs: 60_000, silenceMs: 60_000, firstAnswerMs: 60_000 };

/** `answer` gives the messages to send back, which leave in one chunk. */
async function connected(answer, timing = {}) {
  const received = [];
  const server = createServer((socket) => {
    const framer = new Framer();
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      for (const message of framer.push(chunk)) {
        received.push(message);
        socket.write(
          answer(message)
            .map((each) => JSON.stringify(each))
            .join(""),
        );
      }
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const connection = new Connection(connect(server.address().port, "127.0.0.1"), { ...PATIENT, ...timing });
  onTestFinished(() => {
    connection.close("done");
    server.close();
  });
  return { connection, received };
}

test("answers the server's echo", async () => {
  const { connection, received } = await connected(({ id, method }) =>
    method
      ? [
          { id: "e", method: "echo", params: [1] },
          { id, result: {} },
        ]
      : [],
  );
  await connection.unlock("l");
  await expect.poll(() => received[1], eventually).toEqual({ id: "e", result: [1], error: null });
});

test("probes a silent server, then gives up on it and fails what was waiting", async () => {
  const { connection, received } = await connected(() => [], { probeMs: 1, silenceMs: 200 });
  await expect(connection.transact("db", [])).rejects.toThrow("it does not answer");
  await expect.poll(() => received.map(({ method }) => method), eventually).toEqual(["transact", "echo"]);
});

test("gives a monitor its first rows before an update that came in the same chunk", async () => {
  const { connection } = await connected(({ id, params }) => [
    { id, result: "first" },
    { id: null, method: "update2", params: [params[1], "second"] },
  ]);
  const seen = [];
  await connection.monitor("db", {}, (updates) => seen.push(updates));
  await expect.poll(() => seen, eventually).toEqual(["first", "second"]);
});

test("fails a transaction whose commit is refused after all its operations passed", async () => {
  const result = [{}, { error: "constraint violation", details: "same name" }];
  const { connection } = await connected(({ id }) => [{ id, result, error: null }]);
  await expect(connection.transact("db", [{ op: "insert" }])).rejects.toMatchObject({
    tag: "constraint violation",
    message: "constraint violation: same name",
  });
});

test("closes a connection to something that is not OVSDB", async () => {
  const { connection } = await connected(() => ["hello"]);
  await expect(connection.unlock("l")).rejects.toThrow("not OVSDB");
});

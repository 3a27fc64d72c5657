import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../../cli/client.ts";
import { EVENTS, follow } from "../../cli/event-reading.ts";

/** Follows from 5 a server that gives these answers in turn: a status, or the text of a stream. */
async function following(...answers) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push([new URL(url, "http://any").searchParams.get("after"), headers["x-auth-token"]]);
    const answer = answers.shift();
    if (typeof answer === "number") response.writeHead(answer).end();
    else response.end(answer);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const renew = async () => ({ "X-Auth-Token": "new" });
  const client = new Client(`http://127.0.0.1:${server.address().port}`, { "X-Auth-Token": "old" }, renew);
  const error = await follow(client, { path: EVENTS, filters: {} }, 5, () => {}).catch((thrown) => thrown);
  return { error, asked };
}

test("renews an expired token, goes on from the last whole message, and stops at a gap", async () => {
  const { error, asked } = await following(
    "event: cursor\nid: 9\ndata: {}\n\nevent: denied\ndata: {}\n\nid: 10\ndata: {",
    401,
    'event: expired\ndata: {"message": "aged out"}\n\n',
  );
  expect(error).toMatchObject({ status: 410, message: "aged out" });
  expect(asked).toEqual([
    ["5", "old"],
    ["9", "old"],
    ["9", "new"],
  ]);
});

test("outlasts an outage, but not a refusal", async () => {
  expect((await following(503, 403)).error.status).toBe(403);
});

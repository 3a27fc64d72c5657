import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { send } from "../../cli/client.ts";
import { serve } from "../agent-bridge/core-fixtures.ts";

async function answering(status, length, body) {
  const answer = `HTTP/1.1 ${status} Status\r\nContent-Length: ${length}\r\n\r\n${body}`;
  const server = createServer((socket) => socket.once("data", () => socket.end(answer)));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return send(`http://127.0.0.1:${server.address().port}/`, "GET", {});
}

test("an answer that breaks off is an outage", async () => {
  await expect(answering(200, 50, '{"name":')).rejects.toMatchObject({ status: 0 });
});

test("an empty answer is a success, and a proxy's page keeps its status", async () => {
  expect((await answering(202, 0, "")).body).toBeUndefined();
  await expect(answering(502, 6, "<html>")).rejects.toMatchObject({ status: 502 });
});

test.each([
  [{ "Retry-After": "0", "X-Rackwire-No-Effect": "true" }, 6, 0],
  [{ "Retry-After": "7" }, 1, 7000],
])("a POST that gets 503 with %j is sent %d times", async (headers, times, retryAfterMs) => {
  const { url, requests } = await serve(() => ({ status: 503, headers }));
  await expect(send(url, "POST", {}, {})).rejects.toMatchObject({ status: 503, retryAfterMs });
  expect(requests).toHaveLength(times);
});

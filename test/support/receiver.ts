/** A server on loopback that records what is posted to each path, and answers as a test says. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, vi } from "vitest";

export const eventually = (condition) => vi.waitUntil(condition, { timeout: 100_000, interval: 20 });

export function useReceiver() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (!body) return;
    const seen = {
      path: request.url,
      headers: request.headers,
      body,
      json: JSON.parse(body),
      at: Date.now(),
    };
    requests.push(seen);
    const { status = 204, headers = {}, json } = (await receiver.answers[request.url]?.(seen)) ?? {};
    response.writeHead(status, headers).end(json && JSON.stringify(json));
  });
  const receiver = {
    url: "",
    /** By path: a function of the request that gives `{ status, headers, json }`. */
    answers: {},
    at: (path) => requests.filter((request) => request.path === path),
    /** Resolves with the path's requests once there are so many. */
    got: (path, count) => eventually(() => receiver.at(path).length >= count && receiver.at(path)),
  };
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    receiver.url = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  return receiver;
}

import { expect, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { eventually, NODE, serve } from "./core-fixtures.ts";

export const TOKEN = "bridge-token-s3cret";

/** The far end of the tunnel. Tests change `behaviour` as they go. */
export async function mockControlPlane(tls = undefined) {
  const behaviour = { welcome: true, pong: true };
  const seen = { dials: 0, pings: 0, hellos: [], results: [], reports: [], sockets: [] };
  const { server, url } = await serve(({ path, body }) => {
    if (path !== UplinkPath.reports) return { status: 404 };
    seen.reports.push(...JSON.parse(body).reports);
    return { status: 204 };
  }, tls);
  const verifyClient = ({ req }) => ++seen.dials && req.headers.authorization === `Bearer ${TOKEN}`;
  new WebSocketServer({ server, verifyClient }).on("connection", (socket) => {
    seen.sockets.push(socket);
    socket.on("error", () => {});
    socket.on("message", (data) => {
      if (String(data) === "ping") return ++seen.pings && behaviour.pong && socket.send("pong");
      const message = JSON.parse(data);
      if (message.type === "result") return seen.results.push(message);
      seen.hellos.push(message);
      if (behaviour.welcome) send({ type: "welcome", protocol: 1, name: "site", conductorGroup: "" });
    });
  });
  onTestFinished(() => {
    for (const socket of seen.sockets) socket.terminate();
  });
  const send = (message) => seen.sockets.at(-1).send(JSON.stringify(message));
  async function command(fields) {
    const answered = seen.results.length;
    send({ type: "command", id: "c1", node: NODE, args: {}, waitMs: 20_000, ...fields });
    await expect.poll(() => seen.results.length, eventually).toBe(answered + 1);
    return seen.results.at(-1).outcome;
  }
  return { url, behaviour, seen, send, command };
}

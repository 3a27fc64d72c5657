/** A proxy between a bridge and its control plane, through which a test watches and delays what they say. */
import { once } from "node:events";
import { createServer, request } from "node:http";
import { WebSocket, WebSocketServer } from "ws";
import { relay } from "../../cli/join-streams.ts";
import { PING, PONG } from "../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";

function pass(socket, frame) {
  socket.send(String(frame));
  return socket.readyState === WebSocket.OPEN;
}

export class Wiretap {
  url = "";
  /** Every command so far, by id. */
  commands = new Map();
  /** Gets a command whose outcome the bridge has journalled. The control plane hears it once this resolves. */
  onOutcome = async (_command) => {};
  /** Gets the path of each HTTP call, which is passed on once this resolves. */
  beforeRequest = async (_path) => {};
  /** Whether a call with this path is lost on its way there, or its answer on the way back. */
  losesRequest = (_path) => false;
  losesAnswer = (_path) => false;
  /** Gets each frame of either direction, and passes it on by calling `send`, which says whether it could. */
  carry = (_message, send) => send();
  /** While it is, no call and no new tunnel gets through. */
  isDown = false;
  /** Get each frame that the bridge sends, and each of its HTTP calls with the status of the answer. */
  onFrame = (_message) => {};
  onCall = (_call, _headers) => {};
  losesReports = false;
  #server = createServer();
  #tunnels = new WebSocketServer({ noServer: true });

  async start(upstream) {
    this.#server.on("request", async (incoming, outgoing) => {
      const { method, url: path, headers } = incoming;
      if (this.losesReports && path === UplinkPath.reports) return void outgoing.writeHead(204).end();
      if (this.isDown || this.losesRequest(path)) return void outgoing.destroy();
      await this.beforeRequest(path);
      const chunks = [];
      const passed = request(upstream, { method, path, headers, agent: false }, (answer) => {
        const body = Buffer.concat(chunks).toString();
        this.onCall({ method, path, body, status: answer.statusCode }, headers);
        if (this.losesAnswer(path)) for (const end of [answer, outgoing]) end.destroy();
        else void relay(answer, outgoing.writeHead(answer.statusCode, answer.headers));
      });
      incoming.on("data", (chunk) => chunks.push(chunk));
      incoming.pipe(passed).on("error", () => outgoing.destroy());
    });
    this.#server.on("upgrade", (incoming, socket, head) => {
      if (this.isDown) return void socket.destroy();
      const headers = { authorization: incoming.headers.authorization };
      const plane = new WebSocket(upstream + incoming.url, { headers });
      plane.on("error", () => socket.destroy());
      socket.on("error", () => plane.terminate());
      plane.on("open", () => {
        if (socket.destroyed) plane.terminate();
        else this.#tunnels.handleUpgrade(incoming, socket, head, (bridge) => this.#join(bridge, plane));
      });
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Whether there was a tunnel to cut. */
  cut() {
    const open = [...this.#tunnels.clients].filter(({ readyState }) => readyState === WebSocket.OPEN);
    for (const tunnel of this.#tunnels.clients) tunnel.terminate();
    return open.length > 0;
  }

  stop() {
    this.cut();
    this.#server.close().closeAllConnections();
  }

  #join(bridge, plane) {
    plane.on("message", (data) => {
      const message = String(data) === PONG ? {} : JSON.parse(data);
      if (message.type === "command") this.commands.set(message.id, message);
      this.carry(message, () => pass(bridge, data));
    });
    bridge.on("message", async (data) => {
      const message = String(data) === PING ? {} : JSON.parse(data);
      this.onFrame(message);
      if (message.type === "result" && message.outcome.status !== "running")
        await this.onOutcome(this.commands.get(message.id));
      this.carry(message, () => pass(plane, data));
    });
    bridge.on("error", () => {}).on("close", () => plane.terminate());
    plane.on("close", (code) => (code >= 4000 ? bridge.close(code) : bridge.terminate()));
  }
}

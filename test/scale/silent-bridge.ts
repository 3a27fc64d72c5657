/** A connected bridge that does nothing by itself, so that a test makes each of its calls. */
import { once } from "node:events";
import { WebSocket } from "ws";
import { PING, PROTOCOL_VERSION } from "../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";

const PING_MS = 10_000;

export class SilentBridge {
  #rackwire;
  #socket;
  #pings;

  constructor(rackwire) {
    this.#rackwire = rackwire;
  }

  async connect(name, declared) {
    const { token } = await this.#rackwire.ok("POST", "/rackwire/v1/bridges", { name });
    this.auth = { Authorization: `Bearer ${token}` };
    this.#socket = new WebSocket(this.#rackwire.url + UplinkPath.tunnel, { headers: this.auth });
    await once(this.#socket, "open");
    this.#socket.send(
      JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, software: "test", ...declared }),
    );
    await once(this.#socket, "message");
    this.#pings = setInterval(() => this.#socket.send(PING), PING_MS);
  }

  post(path, body) {
    return this.#rackwire.ok("POST", path, body, { auth: this.auth });
  }

  close() {
    clearInterval(this.#pings);
    this.#socket?.close();
  }
}

/** Keystone's two token calls, on loopback, answering as the real one was seen to. */
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const SERVICE_PASSWORD = "service secret";

const domain = { id: "default", name: "Default" };
export const inProject = (id) => ({ project: { id, name: id, domain } });
export const inSystem = { system: { all: true } };

export class MockKeystone {
  url = "";
  tokens = new Map();
  /** The method, path and token under question of each request. */
  seen = [];
  /** Answers every request instead, while it is set. */
  fault = undefined;
  #issued = 0;
  #server = createServer((request, response) => this.#answer(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}/v3`;
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  issue(scope, roles, more = {}) {
    const token = `gAAAA-mock-${++this.#issued}`;
    this.tokens.set(token, {
      expires_at: new Date(Date.now() + 3_600_000).toISOString().replace("Z", "000Z"),
      user: { id: `user-${this.#issued}`, name: "someone", domain },
      ...(scope && { ...scope, roles: roles.map((name) => ({ id: name, name })) }),
      ...more,
    });
    return token;
  }

  async #answer(request, response) {
    const subject = request.headers["x-subject-token"];
    this.seen.push({ method: request.method, path: request.url, subject });
    if (this.fault) return this.fault(response);
    const grant = (status, token) =>
      response
        .writeHead(status, { "X-Subject-Token": token })
        .end(JSON.stringify({ token: this.tokens.get(token) }));
    const refuse = (code) =>
      response.writeHead(code).end(JSON.stringify({ error: { code, message: "No." } }));

    if (request.method === "POST") {
      const { user } = (await json(request)).auth.identity.password;
      if (user.password !== SERVICE_PASSWORD) return refuse(401);
      return grant(201, this.issue(inProject("service"), ["service"]));
    }
    if (!this.tokens.has(request.headers["x-auth-token"])) return refuse(401);
    return this.tokens.has(subject) ? grant(200, subject) : refuse(404);
  }
}

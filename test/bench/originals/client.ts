/** A light HTTP client, since its own time counts against whichever server it calls. */
import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";

const FIRST_POLL_MS = 2;
const LAST_POLL_MS = 50;
const PATIENCE_MS = 300_000;

export class Client {
  #transport;
  #options;
  #headers;
  #prefix;

  constructor(url, headers = {}) {
    const { protocol, hostname, port, pathname } = new URL(url);
    this.#transport = protocol === "https:" ? https : http;
    // Both servers' certificates are self-signed. workerd closes a connection after five idle seconds.
    const agent = new this.#transport.Agent({ keepAlive: true, timeout: 3000, rejectUnauthorized: false });
    this.#options = { hostname, port, agent };
    this.#prefix = pathname.replace(/\/$/, "");
    this.#headers = { "Content-Type": "application/json", ...headers };
  }

  /** Resolves once the whole answer has come, and throws unless it is a success. It is parsed only if asked. */
  send(method, path, body = undefined) {
    const content = body === undefined ? "" : JSON.stringify(body);
    const headers = { ...this.#headers, "Content-Length": Buffer.byteLength(content) };
    const options = { ...this.#options, method, path: this.#prefix + path, headers };
    return new Promise((resolve, reject) => {
      const request = this.#transport.request(options, (response) => {
        const chunks = [];
        response.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
        response.on("end", () => {
          const { statusCode: status, headers } = response;
          const text = () => Buffer.concat(chunks).toString();
          if (status < 300) resolve({ headers, json: () => JSON.parse(text()) });
          else reject(Object.assign(new Error(`${method} ${path}: ${status} ${text()}`), { status }));
        });
      });
      request.on("error", reject).end(content);
    });
  }

  async json(method, path, body = undefined) {
    return (await this.send(method, path, body)).json();
  }
}

/** Asks at once, and then after pauses that double, until the answer is truthy. */
export async function poll(ask) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = FIRST_POLL_MS; Date.now() < deadline; pause = Math.min(pause * 2, LAST_POLL_MS)) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(pause);
  }
  throw new Error(`This never came true: ${ask}`);
}

export const untilAnswering = (client, path) => poll(() => client.send("GET", path).catch(() => false));

/** The headers of `admin`, signed in to the project `admin`. */
export async function signIn(url, password) {
  const admin = { name: "admin", domain: { id: "default" } };
  const identity = { methods: ["password"], password: { user: { ...admin, password } } };
  const auth = { identity, scope: { project: admin } };
  const { headers } = await new Client(url).send("POST", "/v3/auth/tokens", { auth });
  return { "X-Auth-Token": headers["x-subject-token"] };
}

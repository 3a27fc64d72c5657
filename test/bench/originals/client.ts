/** A light HTTP client, since its own time counts against whichever server it calls. */
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";

const FIRST_POLL_MS = 2;
const LAST_POLL_MS = 50;
const PATIENCE_MS = 300_000;

export class Client {
  #pool;
  #headers;

  constructor(origin, headers = {}) {
    // Both servers' certificates are self-signed. workerd closes a connection after five idle seconds.
    this.#pool = new Pool(origin, { keepAliveTimeout: 3000, connect: { rejectUnauthorized: false } });
    this.#headers = { "Content-Type": "application/json", ...headers };
  }

  /** Resolves once the whole answer has come, and throws if it is an error. It is parsed only if asked. */
  send(method, path, body = undefined) {
    const request = { method, path, headers: this.#headers, body: body && JSON.stringify(body) };
    const chunks = [];
    const text = () => Buffer.concat(chunks).toString();
    return new Promise((resolve, reject) => {
      let head;
      this.#pool.dispatch(request, {
        onRequestStart() {},
        onResponseStart(_, status, headers) {
          head = { status, headers };
        },
        onResponseData: (_, chunk) => chunks.push(chunk),
        onResponseError: (_, error) => reject(error),
        onResponseEnd() {
          if (head.status < 400) resolve({ headers: head.headers, json: () => JSON.parse(text()) });
          else reject(new Error(`${method} ${path}: ${head.status} ${text()}`));
        },
      });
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

/** The real `rackwire serve`, on free ports and a temporary state folder, and a client for it. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { until } from "../lab/ovn/processes.ts";
import { launch } from "./process.ts";

export const ADMIN_PASSWORD = "correct horse battery";
export const basic = (user, password) => ({
  Authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`,
});

const HEAP_LIMIT = new URL("heap-limit.js", import.meta.url).href;

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export class Rackwire {
  state = mkdtempSync(join(tmpdir(), "rackwire-"));
  url = "";
  tlsUrl = "";
  process;
  /** If not the test run's own. */
  buildDirectory;
  #args;
  #env;

  constructor(args = ["--no-demo"], env = {}) {
    this.#args = args;
    this.#env = env;
  }

  /** After `kill`, starts again on the same port and state. */
  async start() {
    const port = this.url ? new URL(this.url).port : "0";
    const args = ["serve", "--port", port, "--tls-port", "0", "--state", this.state, ...this.#args];
    const env = { RACKWIRE_ADMIN_PASSWORD: ADMIN_PASSWORD, ...this.#env };
    this.process = launch("rackwire", args, {
      env,
      nodeArgs: ["--import", HEAP_LIMIT],
      buildDirectory: this.buildDirectory,
    });
    [, this.url, this.tlsUrl] = await this.process.waitFor(/(http:\S+)\/baremetal\n[\s\S]*?(https:\S+)/);
    return this;
  }

  /** workerd, which holds the port, follows `rackwire serve` a moment later. */
  async kill(signal = "SIGKILL") {
    await this.process?.kill(signal);
    // A request that meets the dying process may never end, so it is given up and sent again.
    const answers = () =>
      fetch(this.url, { signal: AbortSignal.timeout(1_000) }).then(
        Boolean,
        ({ name }) => name === "TimeoutError",
      );
    await until("workerd has gone", async () => !(await answers()), 10_000);
  }

  async stop() {
    await this.kill("SIGTERM");
    rmSync(this.state, { recursive: true, force: true, maxRetries: 5 });
  }

  /**
   * As the admin, at the latest version, unless told otherwise. A string body is sent as it is.
   * `error` is the message of an error, in whichever API's format.
   */
  async request(method, path, body = undefined, options = {}) {
    const { version = "latest", auth = basic("admin", ADMIN_PASSWORD), headers = {} } = options;
    const response = await fetch(path.startsWith("http") ? path : this.url + path, {
      method,
      headers: {
        "Content-Type": "application/json",
        // workerd closes an idle connection after 5 s, and a busy machine can reuse it just then.
        Connection: "close",
        ...(version && { "X-OpenStack-Ironic-API-Version": version }),
        ...auth,
        ...headers,
      },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const json = parse(text);
    const error =
      (json?.error ?? json?.NeutronError ?? (json?.explain && json))?.message ??
      parse(json?.error_message)?.faultstring;
    return { status: response.status, headers: response.headers, text, body: json, error };
  }

  /** The body of an answer that must be a success. */
  async ok(method, path, body = undefined, options = {}) {
    const answer = await this.request(method, path, body, options);
    if (answer.status >= 300)
      throw new Error(`${method} ${path}: ${answer.status} ${answer.error ?? answer.text}`);
    return answer.body;
  }

  enrol(fields = {}, options = {}) {
    return this.ok("POST", "/v1/nodes", { driver: "fake-hardware", ...fields }, options);
  }

  /** Resolves with the node once no work is running on it. */
  settled(node) {
    return vi.waitUntil(
      async () => {
        const now = await this.ok("GET", `/v1/nodes/${node}`);
        const moving = now.target_provision_state !== null && !/(failed|hold)$/.test(now.provision_state);
        return !moving && now.reservation === null && now.target_power_state === null && now;
      },
      { timeout: 50_000, interval: 25 },
    );
  }

  /** Sends a provision verb, and resolves with the node once it has come to rest. */
  async provision(node, target, more = {}) {
    await this.ok("PUT", `/v1/nodes/${node}/states/provision`, { target, ...more });
    return this.settled(node);
  }

  async changes(resource) {
    return (
      await this.ok("GET", `/rackwire/v1/changes?limit=1000${resource ? `&resource_id=${resource}` : ""}`)
    ).changes;
  }

  /** Starts a `rackwire` command against this instance. */
  launch(...args) {
    return launch("rackwire", args, { env: { OS_CLIENT_CONFIG_FILE: join(this.state, "clouds.yaml") } });
  }

  /** Runs one to its end. */
  command(...args) {
    return this.launch(...args).ended;
  }
}

/** One instance for the tests of a file or a `describe`. */
export function useRackwire(args = undefined, env = undefined) {
  const rackwire = new Rackwire(args, env);
  beforeAll(() => rackwire.start());
  afterAll(() => rackwire.stop());
  return rackwire;
}

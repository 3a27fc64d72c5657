/**
 * What a scenario talks through. Requests are data, in which `$node` stands for an object that is made on
 * first use and `$$uuid` for a value that is new each time.
 */
import type { Random } from "../random.ts";
import { type Answer, at, type Request, succeeded } from "./server.ts";

export interface Reply extends Answer {
  /** False if the servers may now hold different things. */
  agreed: boolean;
}

export interface Vocabulary {
  fresh: Record<string, (random: Random) => string>;
  /** Each gives the text that stands for it in requests. */
  fixtures: Record<string, (session: Session) => Promise<string>>;
}

/** A step that the rest of a scenario depends on went wrong. */
export class Abandoned extends Error {}

const PLACEHOLDER = /\$(\$?)([a-z][a-zA-Z]*)/g;

export class Session {
  readonly random: Random;
  readonly #transport;
  readonly #vocabulary;
  readonly #made = new Map<string, string>();

  constructor(transport: (request: Request) => Promise<Reply>, vocabulary: Vocabulary, random: Random) {
    this.#transport = transport;
    this.#vocabulary = vocabulary;
    this.random = random;
  }

  /** `line` is as in `GET /v1/nodes/$node?fields=name`. */
  async send(
    line: string,
    body?: unknown,
    version: Request["version"] = "latest",
    headers?: Request["headers"],
  ): Promise<Reply> {
    const [method = "", ...words] = (await this.fill(line)).split(" ");
    const path = words.join("%20");
    const reply = await this.#transport({ method, path, version, body: await this.fill(body), headers });
    // One difference must not cause others: what the servers no longer agree on is made anew.
    if (!reply.agreed && method !== "GET" && line.includes("$")) this.forget();
    if (method === "DELETE" && succeeded(reply) && /\/\$\w+$/.test(line)) this.forget();
    return reply;
  }

  async must(line: string, body?: unknown, version?: Request["version"]): Promise<Reply> {
    const reply = await this.send(line, body, version);
    if (!succeeded(reply)) throw new Abandoned(`${line} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply;
  }

  /** Gives the new object's id. */
  async create(path: string, body: object, version?: Request["version"]): Promise<string> {
    return String(at((await this.must(`POST ${path}`, body, version)).body, "uuid"));
  }

  /** The next use of each of these fixtures, or of every one, makes another. */
  forget(...names: string[]): void {
    for (const name of names.length > 0 ? names : [...this.#made.keys()]) this.#made.delete(name);
  }

  async fill<Value>(value: Value): Promise<Value> {
    if (value === undefined) return value;
    const { fresh, fixtures } = this.#vocabulary;
    const text = JSON.stringify(value);
    for (const [, isFresh, name = ""] of text.matchAll(PLACEHOLDER)) {
      const make = isFresh || this.#made.has(name) ? undefined : fixtures[name];
      if (make) this.#made.set(name, await make(this));
    }
    return JSON.parse(
      text.replace(PLACEHOLDER, (placeholder, isFresh, name) => {
        const filling = isFresh ? fresh[name]?.(this.random) : this.#made.get(name);
        if (filling === undefined) throw new Error(`Nothing is called ${placeholder}.`);
        return filling;
      }),
    );
  }
}

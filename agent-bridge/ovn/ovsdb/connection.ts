/** One JSON-RPC connection to an OVSDB server (RFC 7047). */
import type { Socket } from "node:net";
import * as v from "valibot";
import { errorCode } from "../../error-text.ts";
import { Framer } from "./framing.ts";

/** A server that is compacting a large database answers nothing for several seconds. */
const TIMING = { probeMs: 5_000, silenceMs: 30_000, firstAnswerMs: 5_000 };
export type Timing = typeof TIMING;

const message = v.object({
  id: v.optional(v.unknown()),
  method: v.optional(v.string()),
  params: v.optional(v.array(v.unknown()), []),
  result: v.optional(v.unknown()),
  error: v.optional(v.unknown()),
});
const fault = v.object({ error: v.string(), details: v.optional(v.string()) });
const results = v.array(v.nullable(v.looseObject({ uuid: v.optional(v.tuple([v.string(), v.string()])) })));

export type Operation = { op: string } & Record<string, unknown>;

/** What to copy of a table: the rows that meet any one of the conditions, or all of them. */
export interface Selection {
  columns: string[];
  where?: unknown[];
}

/** The server refused something, or the connection ended. The message is fit for the operator. */
export class OvsdbError extends Error {
  /** The protocol's name for a refusal, such as `constraint violation`. */
  readonly tag: string | undefined;

  constructor(message: string, tag?: string) {
    super(message);
    this.tag = tag;
  }
}

function refusal(error: unknown): OvsdbError {
  if (!v.is(fault, error)) return new OvsdbError(String(error), String(error));
  return new OvsdbError(error.details ? `${error.error}: ${error.details}` : error.error, error.error);
}

interface Call {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class Connection {
  /** Resolves with the cause. */
  readonly ended: Promise<string>;
  readonly #socket: Socket;
  readonly #calls = new Map<unknown, Call>();
  readonly #monitors = new Map<unknown, (updates: unknown) => void>();
  readonly #locks = new Map<unknown, (held: boolean) => void>();
  #lastId = 0;
  #cause: string | undefined;

  constructor(socket: Socket, timing: Timing = TIMING) {
    this.#socket = socket;
    const framer = new Framer();
    const giveUp = () => this.close("it does not answer");
    const firstAnswer = setTimeout(giveUp, timing.firstAnswerMs);
    const silence = setTimeout(giveUp, timing.silenceMs);
    const probe = setTimeout(() => this.#send({ id: "echo", method: "echo", params: [] }), timing.probeMs);
    socket.on("data", (chunk: Buffer) => {
      clearTimeout(firstAnswer);
      silence.refresh();
      probe.refresh();
      try {
        for (const each of framer.push(chunk)) this.#receive(v.parse(message, each));
      } catch {
        this.close("what it sends is not OVSDB");
      }
    });
    socket.on("error", (error) => this.close(errorCode(error)));
    this.ended = new Promise((resolve) => {
      socket.on("close", () => {
        this.#cause ??= "it closed the connection";
        for (const timer of [firstAnswer, silence, probe]) clearTimeout(timer);
        for (const call of this.#calls.values()) call.reject(new OvsdbError(this.#cause));
        resolve(this.#cause);
      });
    });
  }

  get isOpen(): boolean {
    return this.#cause === undefined;
  }

  close(cause: string): void {
    this.#cause ??= cause;
    this.#socket.destroy();
  }

  /** `read` runs before any later message is handled, which code after an `await` would not. */
  call<Result>(method: string, params: unknown[], read: (result: unknown) => Result): Promise<Result> {
    if (this.#cause !== undefined) return Promise.reject(new OvsdbError(this.#cause));
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#calls.set(id, { resolve: (result) => resolve(read(result)), reject });
      this.#send({ id, method, params });
    });
  }

  /** All or nothing. Resolves with the UUID that each operation inserted, once monitors have seen the change. */
  async transact(database: string, operations: Operation[]): Promise<(string | undefined)[]> {
    const outcomes = await this.call("transact", [database, ...operations], (all) => v.parse(results, all));
    const failed = outcomes.find((outcome) => outcome?.error);
    if (failed) throw refusal(failed);
    return outcomes.map((outcome) => outcome?.uuid?.[1]);
  }

  /** Uses Open vSwitch's `monitor_cond`, whose updates hold only what changed in a set, not the whole set twice. */
  monitor(database: string, requests: Record<string, Selection>, apply: (updates: unknown) => void) {
    const id = this.#monitors.size;
    this.#monitors.set(id, apply);
    const listed = Object.entries(requests).map(([table, selection]) => [table, [selection]]);
    return this.call("monitor_cond", [database, id, Object.fromEntries(listed)], apply);
  }

  /** Joins the queue for a lock. */
  lock(name: string, onChange: (held: boolean) => void): Promise<void> {
    this.#locks.set(name, onChange);
    return this.call("lock", [name], (result) =>
      onChange(v.parse(v.object({ locked: v.boolean() }), result).locked),
    );
  }

  unlock(name: string): Promise<void> {
    this.#locks.delete(name);
    return this.call("unlock", [name], () => {});
  }

  #send(document: object): void {
    this.#socket.write(JSON.stringify(document));
  }

  #receive({ id, method, params, result, error }: v.InferOutput<typeof message>): void {
    if (method === "echo") this.#send({ id, result: params, error: null });
    else if (method === "update2") this.#monitors.get(params[0])?.(params[1]);
    else if (method === "locked" || method === "stolen") this.#locks.get(params[0])?.(method === "locked");
    else if (method === undefined) {
      if (error) this.#calls.get(id)?.reject(refusal(error));
      else this.#calls.get(id)?.resolve(result);
      this.#calls.delete(id);
    }
  }
}

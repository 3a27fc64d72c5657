/**
 * The lock of one network. Guards keep its addresses right without it, but rivals would all pick the same
 * free one and mostly fail; here they take turns. It stores nothing.
 */
import { DurableObject } from "cloudflare:workers";
import { createContext } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { settle } from "../src/errors.ts";
import { parseJson } from "../src/json.ts";
import type { NetworkRequest } from "../src/network/conventions/session.ts";
import { runLocked } from "../src/network/dispatch.ts";
import { Backlog } from "../src/overload/backlog.ts";
import { Mutex } from "./mutex.ts";

export class NetworkObject extends DurableObject<Env> {
  readonly #mutex = new Mutex();
  readonly #backlog = new Backlog("this network");

  /** Takes a `NetworkRequest` and returns its `Settled` answer, both as JSON, which keeps users' numbers. */
  async run(json: string): Promise<string> {
    const work = () => {
      // Only `dispatch` calls this, with a request of this type.
      const request = parseJson(json) as NetworkRequest;
      const context = createContext(this.env, this.ctx, request.origin);
      return runLocked(context, request);
    };
    return JSON.stringify(await settle(this.#backlog.run(json, () => this.#mutex.run(work))));
  }
}

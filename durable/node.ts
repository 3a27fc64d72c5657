/** The lock and the clock of one node. The node itself, and the progress of its work, are in D1. */
import { DurableObject } from "cloudflare:workers";
import { type ActionRequest, performAction } from "../src/baremetal/nodes/actions.ts";
import type { NodeHost } from "../src/baremetal/nodes/draft.ts";
import { hasWork } from "../src/baremetal/nodes/store.ts";
import { takeTurn } from "../src/baremetal/provision/runner.ts";
import { createContext, logFault } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import { settle } from "../src/errors.ts";
import { parseJson } from "../src/json.ts";
import { Backlog } from "../src/overload/backlog.ts";
import { BACKSTOP_MS, WorkDriver } from "../src/work/driver.ts";
import { Mutex } from "./mutex.ts";

export class NodeObject extends DurableObject<Env> {
  readonly #mutex = new Mutex();
  readonly #backlog = new Backlog("this node");
  #driver: WorkDriver | undefined;

  /** Takes an `ActionRequest` and returns its `Settled` result, both as JSON, which keeps users' numbers. */
  async act(json: string): Promise<string> {
    // Only `askNode` calls this, with a request of this type.
    const request = parseJson(json) as ActionRequest;
    const context = createContext(this.env, this.ctx, request.origin);
    const perform = () => performAction(context, this.#host(request.node), request);
    return JSON.stringify(await settle(this.#backlog.run(json, perform)));
  }

  /** Looks at the node's work now, without waiting for it. */
  wake(uuid: string): void {
    this.#driver ??= new WorkDriver({
      takeTurn: () => takeTurn(createContext(this.env, this.ctx), this.#host(uuid)),
      setAlarm: (inMs) => this.#setAlarm(uuid, inMs),
      onFault: (error) => logFault(`node-${uuid}`, error),
    });
    this.ctx.waitUntil(this.#driver.wake());
  }

  override async alarm(): Promise<void> {
    const uuid = await this.ctx.storage.get<string>("node");
    if (!uuid) return;
    // Under the mutex, so that a change which set this alarm has committed by the time we look.
    if (await this.#mutex.run(() => this.#rearmIfBusy(uuid))) this.wake(uuid);
  }

  async #rearmIfBusy(uuid: string): Promise<boolean> {
    // If D1 cannot say, assume that there is work: the platform retries a failed alarm only six times.
    const busy = await createContext(this.env, this.ctx)
      .db.get(hasWork(uuid))
      .catch(() => true);
    if (busy) await this.#setAlarm(uuid, BACKSTOP_MS);
    else await this.ctx.storage.deleteAll();
    return busy;
  }

  #host(uuid: string): NodeHost {
    return {
      uuid,
      exclusively: (work) => this.#mutex.run(work),
      armAlarm: () => this.#setAlarm(uuid, BACKSTOP_MS),
      wake: () => this.wake(uuid),
    };
  }

  async #setAlarm(uuid: string, inMs: number): Promise<void> {
    await Promise.all([this.ctx.storage.put("node", uuid), this.ctx.storage.setAlarm(Date.now() + inMs)]);
    // A commit to the local database does not wait for this by itself, as one to D1 does.
    await this.ctx.storage.sync();
  }
}

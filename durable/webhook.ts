/**
 * The clock of one webhook. Its cursor and its back-off are in D1. Every turn runs in an alarm, so no two overlap,
 * and each has an invocation's queries to itself.
 */
import { DurableObject } from "cloudflare:workers";
import { apis } from "../src/apis.ts";
import { createContext, logFault } from "../src/context.ts";
import type { Env } from "../src/env.ts";
import type { Memory } from "../src/webhooks/channel.ts";
import { type Rest, takeTurn } from "../src/webhooks/turn.ts";

const AFTER_FAULT_MS = 5000;

export class WebhookObject extends DurableObject<Env> {
  readonly #memory: Memory = {};
  #uuid: string | undefined;
  #restUntil = 0;
  #isArmed = false;
  /** What was heard during the turn that is running. */
  #turn: { hasGrown: boolean; hasChanged: boolean } | undefined;

  /** The log has grown. */
  async nudge(uuid: string): Promise<void> {
    if (this.#turn) this.#turn.hasGrown = true;
    else if (!this.#isArmed) await this.#arm(uuid, this.#restUntil);
  }

  /** The webhook has changed, or its alarm may be lost. */
  async review(uuid: string): Promise<void> {
    if (this.#turn) this.#turn.hasChanged = true;
    else await this.#arm(uuid, 0);
  }

  override async alarm(): Promise<void> {
    this.#uuid ??= await this.ctx.storage.get<string>("webhook");
    const uuid = this.#uuid;
    if (!uuid) return;
    const heard = { hasGrown: false, hasChanged: false };
    this.#turn = heard;
    this.#isArmed = false;
    const rest = await takeTurn(createContext(this.env, this.ctx), apis, uuid, this.#memory).catch(
      (error): Rest => {
        logFault(`webhook-${uuid}`, error);
        return { until: Date.now() + AFTER_FAULT_MS, isDue: true };
      },
    );
    this.#turn = undefined;
    if (!rest) {
      this.#uuid = undefined;
      return this.ctx.storage.deleteAll();
    }
    this.#restUntil = heard.hasChanged ? 0 : rest.until;
    if (rest.isDue || heard.hasGrown || heard.hasChanged) await this.#arm(uuid, this.#restUntil);
  }

  async #arm(uuid: string, at: number): Promise<void> {
    const isKnown = this.#uuid !== undefined;
    this.#uuid = uuid;
    this.#isArmed = true;
    if (!isKnown) await this.ctx.storage.put("webhook", uuid);
    await this.ctx.storage.setAlarm(Math.max(at, Date.now()));
  }
}

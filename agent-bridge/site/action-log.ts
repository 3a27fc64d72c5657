/** What operators did on site, on disk from before it is done until the control plane has it. */
import { randomUUID } from "node:crypto";
import * as v from "valibot";
import {
  MAX_BATCH,
  MAX_CAUSE_LENGTH,
  RosterPath,
  type SiteAction,
  siteAction,
} from "../../src/bridges/protocol/roster.ts";
import { pause } from "../back-off.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import { readState, StateFile } from "../state-file.ts";
import type { Uplink } from "../uplink.ts";

const RETRY_MS = 2000;
const CUT_SHORT = "The bridge stopped before the outcome was known.";

export class ActionLog {
  readonly #actions: Set<SiteAction>;
  readonly #underWay = new Set<SiteAction>();
  readonly #file: StateFile;
  readonly #log: Log;
  readonly #stopping = new AbortController();
  #resting = new AbortController();
  readonly #delivering: Promise<void>;

  private constructor(path: string, actions: SiteAction[], uplink: Pick<Uplink, "exchange">, log: Log) {
    this.#actions = new Set(actions);
    this.#file = new StateFile(path, () => JSON.stringify([...this.#actions]));
    this.#log = log;
    this.#delivering = this.#keepDelivering(uplink);
  }

  static async open(path: string, uplink: Pick<Uplink, "exchange">, log: Log): Promise<ActionLog> {
    return new ActionLog(path, (await readState(path, v.array(siteAction), log)) ?? [], uplink, log);
  }

  /** Those that the control plane has not had yet, oldest first. */
  untold(node: string): SiteAction[] {
    return [...this.#actions].filter((each) => each.node === node);
  }

  async keep<Result>(
    intent: Pick<SiteAction, "node" | "action" | "operator">,
    act: () => Promise<Result>,
    powerAfter?: (result: Result) => SiteAction["power"],
  ): Promise<Result> {
    const action: SiteAction = { ...intent, id: randomUUID(), at: Date.now(), cause: CUT_SHORT };
    this.#actions.add(action);
    this.#underWay.add(action);
    // A full disk must not keep an operator from a machine in an emergency; the action is still held in memory.
    await this.#save();
    try {
      const result = await act();
      Object.assign(action, { cause: undefined, power: powerAfter?.(result) });
      return result;
    } catch (error) {
      action.cause =
        error instanceof CommandFailure ? error.message.slice(0, MAX_CAUSE_LENGTH) : "It was interrupted.";
      throw error;
    } finally {
      action.at = Date.now();
      this.#log.info("An operator acted on site", { ...intent, cause: action.cause });
      await this.#save();
      this.#underWay.delete(action);
      this.hurry();
    }
  }

  hurry(): void {
    this.#resting.abort();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.hurry();
    await this.#delivering;
  }

  #save(): Promise<void> {
    return this.#file.save().catch((error) => {
      this.#log.error("Cannot save what was done on site. Check the disk that holds state_dir.", {
        code: errorCode(error),
      });
    });
  }

  async #keepDelivering(uplink: Pick<Uplink, "exchange">): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      this.#resting = new AbortController();
      const actions = [...this.#actions].filter((each) => !this.#underWay.has(each)).slice(0, MAX_BATCH);
      const sent = { actions, now: Date.now() };
      const delivered =
        actions.length > 0 &&
        (await uplink.exchange(RosterPath.actions, sent, v.object({}), signal).catch(() => false));
      if (delivered) {
        for (const action of actions) this.#actions.delete(action);
        await this.#save();
      } else await pause(RETRY_MS, this.#resting.signal);
    }
  }
}

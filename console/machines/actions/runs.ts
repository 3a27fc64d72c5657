/**
 * A run is one action on any number of machines, each followed to its outcome. It belongs to the tab, and
 * outlasts the dialog that began it and the page that shows it.
 */
import { hasStatus, messageOf } from "../../api/errors.ts";
import { notifyFailure, notifySuccess } from "../../api/queries.ts";
import type { RequestOptions } from "../../api/send.ts";
import type { RackwireEvent } from "../../live/event.ts";
import { holdSession } from "../../session/store.ts";
import { isBusy, type Machine } from "../machine.ts";
import { Observable } from "../observable.ts";
import { readMachine } from "../reading.ts";
import { takingTurns } from "../turns.ts";

/** A browser has six connections to a host. The event stream and the table need the others. */
const REQUESTS_AT_ONCE = 3;
/** Events wake a run sooner, but none come while the tab is hidden or shows another section. */
const RECHECK_MS = 10_000;

/** One request, and the work that it starts. */
export interface Stage {
  doing: string;
  send(options: RequestOptions): Promise<unknown>;
  /** Asked once the machine is at rest. Without it, the answer to the request is the outcome. */
  worked?(machine: Machine): boolean;
}

export interface Outcome {
  machine: Machine;
  status: "waiting" | "working" | "done" | "failed" | "stopped";
  note: string;
  /** The stages that are still to be sent, which closing the tab would drop. */
  unsent: Stage[];
}

export interface Run {
  id: number;
  /** As in "Power off 3 machines". */
  title: string;
  outcomes: Outcome[];
}

export const isOpen = ({ status }: Outcome) => status === "waiting" || status === "working";
export const hasUnsent = ({ outcomes }: Run) =>
  outcomes.some((each) => isOpen(each) && each.unsent.length > 0);

const askToStay = (event: Event) => event.preventDefault();

export class Runs extends Observable<Run[]> {
  /** So that a run never goes on in another scope, or under whoever signs in next. */
  readonly #headers = holdSession();
  readonly #turn = takingTurns(REQUESTS_AT_ONCE);
  readonly #news = new EventTarget();
  readonly #onAnswer: (uuid: string) => void;
  #runs: Run[] = [];
  #lastId = 0;

  constructor(onAnswer: (uuid: string) => void) {
    super();
    this.#onAnswer = onAnswer;
  }

  protected describe = (): Run[] => this.#runs.map((run) => ({ ...run }));

  protected override publish(): void {
    if (this.#runs.some(hasUnsent)) addEventListener("beforeunload", askToStay);
    else removeEventListener("beforeunload", askToStay);
    super.publish();
  }

  hear(events: RackwireEvent[]): void {
    for (const { resource_id } of events) this.#news.dispatchEvent(new Event(resource_id));
  }

  start(title: string, machines: Machine[], plan: (machine: Machine) => Stage[]): void {
    const outcomes = machines.map(
      (machine): Outcome => ({ machine, status: "waiting", note: "Waiting its turn", unsent: plan(machine) }),
    );
    const run = { id: ++this.#lastId, title, outcomes };
    const ids = new Set(machines.map(({ uuid }) => uuid));
    const isOutdated = (old: Run) =>
      old.outcomes.every((each) => !isOpen(each) && ids.has(each.machine.uuid));
    this.#runs = [run, ...this.#runs.filter((old) => !isOutdated(old))];
    this.publish();
    void Promise.all(outcomes.map((outcome) => this.#carryOut(outcome))).then(() => this.#announce(run));
  }

  /** Sends nothing more. Work that has begun goes on. */
  stop({ outcomes }: Run): void {
    for (const outcome of outcomes.filter((each) => isOpen(each) && each.unsent.length > 0)) {
      const note = `Stopped before ${outcome.unsent[0]?.doing.toLowerCase()}`;
      this.#set(outcome, { status: "stopped", note, unsent: [] });
    }
  }

  dismiss({ id }: Run): void {
    this.#runs = this.#runs.filter((run) => run.id !== id);
    this.publish();
  }

  #set(outcome: Outcome, changes: Partial<Outcome>): void {
    if (isOpen(outcome)) Object.assign(outcome, changes);
    this.changed();
  }

  async #carryOut(outcome: Outcome): Promise<void> {
    const { uuid } = outcome.machine;
    try {
      while (outcome.unsent.length > 0) {
        const stage = await this.#turn(async () => {
          const [next, ...unsent] = outcome.unsent;
          if (next) this.#set(outcome, { status: "working", note: next.doing, unsent });
          await next?.send({ headers: this.#headers() });
          return next;
        });
        if (stage) this.#onAnswer(uuid);
        if (!stage?.worked) continue;
        const machine = await this.#atRest(uuid);
        if (!stage.worked(machine))
          throw new Error(machine.last_error ?? `It ended in the state "${machine.provision_state}".`);
      }
      this.#set(outcome, { status: "done", note: "" });
    } catch (error) {
      const note = hasStatus(error, 401)
        ? "Your session ended. Work that had begun goes on."
        : messageOf(error);
      this.#set(outcome, { status: "failed", note });
    }
  }

  /** The work outlasts an outage of Rackwire, so this does too. */
  async #atRest(uuid: string): Promise<Machine> {
    for (;;) {
      const done = new AbortController();
      const news = new Promise((resolve) => {
        this.#news.addEventListener(uuid, resolve, { signal: done.signal });
        setTimeout(resolve, RECHECK_MS);
      });
      try {
        const machine = await this.#turn(() => readMachine(uuid, { headers: this.#headers() })).catch(
          (error) => {
            if (!hasStatus(error, 0, 500, 502, 503, 504)) throw error;
          },
        );
        if (machine && !isBusy(machine)) return machine;
        await news;
      } finally {
        done.abort();
      }
    }
  }

  #announce(run: Run): void {
    const isBulk = run.outcomes.length > 1;
    const failed = run.outcomes.filter(({ status }) => status === "failed");
    const isSuccess = run.outcomes.every(({ status }) => status === "done");
    const isOnShow = this.isWatched && this.#runs.includes(run);
    if (isSuccess && (!isBulk || !isOnShow)) {
      notifySuccess(`${run.title}: done.`);
      this.dismiss(run);
    } else if (failed[0] && !isOnShow) {
      const cause = isBulk ? `${failed.length} failed. Machines has the details.` : failed[0].note;
      notifyFailure(cause, run.title);
    }
  }
}

/** One user, who makes one write at a time, and whose choices the seed repeats. */
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../conformance/random.ts";
import { Stopped, Violation } from "../tally.ts";
import { isUnfinished, PREFIX } from "./kinds.ts";

/** A plan changes nothing, and gives up on a host that does not answer it. */
const HOST_IS_AWAY = /Can't contact node|cannot confirm that instance|It did not answer in time|FailHost/;

export class Client {
  readonly run;
  readonly random;
  readonly #name;
  readonly #thinkingMs;
  #serial = 0;

  constructor(run, name, thinkingMs = 0) {
    this.run = run;
    this.random = new Random(`${run.seed} ${name}`);
    this.#name = name;
    this.#thinkingMs = thinkingMs;
  }

  newName() {
    return `${PREFIX}${this.#name}-${++this.#serial}`;
  }

  /**
   * Sends it until it has taken effect, and gives the thing's views. Gives undefined after a refusal that
   * `mayBeRefused` matches; any other is a violation. The ledger explains `kind`, `name` and `fields`.
   */
  async write(write, send = () => this.#send(write.request)) {
    const { operation, name, mayBeRefused } = write;
    const { ledger, tally } = this.run;
    for (;;) {
      await sleep(this.random.between(0, 2 * this.#thinkingMs));
      if (this.run.isOver) throw new Stopped();
      const { verdict, text, found, tookEffect } = await ledger.record(write, send);
      if (verdict === "unanswered")
        tally.count(verdict, tookEffect ? "and took effect" : "and did not", name);
      else tally.count(verdict, operation, name);
      if (tookEffect) return found;
      if (verdict === "unanswered") continue;
      if (mayBeRefused?.test(text)) return undefined;
      if (write.isJob && HOST_IS_AWAY.test(text)) continue;
      throw new Violation("answers", `"${operation}" of ${name} was refused: ${text}`);
    }
  }

  /** A write that is a job's work. `mayFail` says whether the job had reason to. */
  job(write, mayFail = () => false) {
    return this.write({ ...write, isJob: true }, async () => {
      const [job] = await this.#submit(write);
      if (!job) return { verdict: "unanswered" };
      const { status, opresult } = await this.run.until(`job ${job.id} has ended`, async () => {
        const now = await this.run.api.read(`/2/jobs/${job.id}`);
        if (!now) throw new Violation("kept", `Job ${job.id} has vanished.`);
        return !isUnfinished(now) && now;
      });
      const text = `job ${job.id}: ${JSON.stringify(opresult)}`;
      if (status === "success") return { verdict: "acknowledged", text };
      if (opresult[0][0] === "OpPrereqError" || HOST_IS_AWAY.test(text)) return { verdict: "refused", text };
      // A migration that fails past its point of no return leaves the guest with the target.
      if (mayFail()) return { verdict: "unanswered", text };
      throw new Violation("finished", `"${write.operation}" of ${write.name} failed in ${text}`);
    });
  }

  async #submit({ operation, request: [method, path, body] }) {
    const { run } = this;
    const name = this.newName();
    run.lastJobBefore.set(name, run.lastJob);
    const request = [method, `${path}${path.includes("?") ? "&" : "?"}reason=${name}`, body];
    const submission = { operation: `submit: ${operation}`, kind: "job", name, fields: {} };
    const { verdict, text, found } = await run.ledger.record(submission, () => this.#send(request));
    if (verdict === "refused") throw new Violation("answers", `${method} ${path} was refused: ${text}`);
    if (verdict === "unanswered" && found.length > 0) run.tally.count(verdict, "and took effect", name);
    run.lastJob = Math.max(run.lastJob, found[0]?.id ?? 0);
    return found;
  }

  #send(request) {
    return this.run.api.write(request, this.random.pick([true, false]));
  }
}

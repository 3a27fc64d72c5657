/** One fault run: start everything, work while the faults strike, let it settle, and check. */
import { setTimeout as sleep } from "node:timers/promises";
import { audit, gatherEvidence, violationsIn } from "./checks/evidence.ts";
import { deal, injectAll } from "./injection/injecting.ts";
import { Traps } from "./injection/traps.ts";
import { Installation } from "./installation.ts";
import { Stopped, Tally, Violation } from "./tally.ts";
import { Api } from "./work/api.ts";
import { OPERATIONS, setUp, startClients } from "./work/clients.ts";
import { Ledger } from "./work/ledger.ts";

const AUDIT_EVERY_MS = 1000;

export class FaultRun {
  readonly tally = new Tally();
  readonly traps = new Traps();
  readonly api = new Api(this);
  readonly ledger = new Ledger(this);
  readonly installation;
  readonly seed;
  /** The share of the clients and the machines that take part. */
  readonly scale;
  /** Whatever takes longer is stuck. */
  readonly patienceMs;
  /** The networks and the group that all clients use. */
  shared;
  /** The machine of each deployment. */
  readonly deployments = [];
  /** The highest job id that a client has seen, and what that was before each submission. */
  lastJob = 0;
  readonly lastJobBefore = new Map();
  evidence;
  #isDone = false;

  constructor({ buildDirectory, seed, scale = 1, patienceMs = 180_000 }) {
    this.installation = new Installation(buildDirectory, this.traps);
    this.seed = seed;
    this.scale = scale;
    this.patienceMs = patienceMs;
  }

  get isOver() {
    return this.#isDone || this.tally.hasFailed;
  }

  /** Resolves with the first truthy answer. */
  until = async (what, look) => {
    const deadline = Date.now() + this.patienceMs;
    for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 2, 400)) {
      const answer = await look();
      if (answer) return answer;
      if (this.tally.hasFailed) throw new Stopped();
      if (Date.now() > deadline) throw new Violation("finished", `Gave up waiting until ${what}.`);
      await sleep(pauseMs);
    }
  };

  missingOperations() {
    return OPERATIONS.filter((operation) => !this.tally.counts.acknowledged[operation]);
  }

  /** The first violation ends the faults and the work. */
  async carryOut(faults, only = undefined) {
    try {
      await this.installation.start(this.scale);
      await this.tally.watch(this.#workAndCheck(deal(this.seed, faults, only)));
    } finally {
      await this.installation.stop();
    }
    return this;
  }

  async #stir(deck) {
    const working = [...startClients(this), this.#keepAuditing()].map((each) => this.tally.watch(each));
    await injectAll(this, deck);
    for (const deadline = Date.now() + this.patienceMs; Date.now() < deadline; await sleep(100))
      if (this.isOver || this.missingOperations().length === 0) break;
    this.#isDone = true;
    await Promise.all(working);
  }

  async #keepAuditing() {
    while (!this.isOver) {
      for (const violation of await audit(this)) this.tally.add(violation);
      await this.api.keepSignedIn();
      await sleep(AUDIT_EVERY_MS);
    }
  }

  async #workAndCheck(deck) {
    await this.api.keepSignedIn();
    await setUp(this);
    // Only what is done among the faults counts as work.
    this.tally.counts.acknowledged = {};
    await this.#stir(deck);
    // A client that met a violation has left its things in no known state.
    if (this.tally.hasFailed) return;
    this.evidence = await gatherEvidence(this);
    for (const violation of violationsIn(this.evidence)) this.tally.add(violation);
  }
}

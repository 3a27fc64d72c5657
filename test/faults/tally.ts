/** What a run has done, and what it has found. */

/** `check` is the name of the check that it breaks. */
export class Violation extends Error {
  constructor(
    readonly check: string,
    message: string,
  ) {
    super(message);
  }
}

/** Thrown through a story once the run is over, which leaves what the story has made for the last check. */
export class Stopped extends Error {}

export class Tally {
  readonly counts = { faults: {}, acknowledged: {}, refused: {}, unanswered: {} };
  readonly violations = [];
  /** A line for each fault and each write, for finding a violation's cause. */
  readonly timeline = [];

  get hasFailed() {
    return this.violations.length > 0;
  }

  count(group, kind, subject = "") {
    this.counts[group][kind] = (this.counts[group][kind] ?? 0) + 1;
    this.#note(`${group}: ${kind} ${subject}`);
  }

  total(group) {
    return Object.values(this.counts[group]).reduce((sum, count) => sum + count, 0);
  }

  add({ check, message }) {
    if (this.violations.some((known) => known.message === message)) return;
    this.violations.push({ check, message });
    this.#note(`VIOLATION of ${check}: ${message}`);
  }

  /** Never rejects. An error of the run's own fails it too. */
  watch(work) {
    return work.catch((error) => {
      if (error instanceof Violation) this.add(error);
      else if (!(error instanceof Stopped)) this.add({ check: "run", message: error.stack });
    });
  }

  toString() {
    const section = (group) => [
      `${this.total(group)} ${group}`,
      ...Object.entries(this.counts[group])
        .sort()
        .map(([kind, count]) => `${String(count).padStart(8)}  ${kind}`),
    ];
    const found = this.violations.map(({ check, message }) => `  ${check}: ${message}`);
    return [...Object.keys(this.counts).flatMap(section), `${found.length} violations`, ...found].join("\n");
  }

  #note(line) {
    this.timeline.push(`${new Date().toISOString()} ${line}`);
  }
}

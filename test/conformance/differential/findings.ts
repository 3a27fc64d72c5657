/** What a differential run has seen, and its report. */
import { type Dialect, type Difference, type Operation, operationOf, shapeOf } from "./dialect.ts";
import { type Request, succeeded } from "./server.ts";

const EXAMPLES_SHOWN = 3;
const LONGEST_VALUE_SHOWN = 240;

function brief(value: unknown): string {
  const text =
    JSON.stringify(value)?.replace(/(.)\1{30,}/g, (run, char) => `${char}<${run.length} times>`) ?? "nothing";
  return text.length > LONGEST_VALUE_SHOWN ? `${text.slice(0, LONGEST_VALUE_SHOWN)}...` : text;
}

function example({ request, answers, where, upstream, rackwire }: Difference): string {
  const { method, path, version, body, headers } = request;
  const sent = [headers, body].filter((part) => part !== undefined).map(brief);
  const seen =
    where === "status"
      ? Object.entries(answers).flatMap(([name, answer]) =>
          succeeded(answer) ? [] : `${name}: ${brief(answer.body)}`,
        )
      : [`upstream: ${brief(upstream)}`, `rackwire: ${brief(rackwire)}`];
  return [`  ${method} ${path} at ${version} ${sent.join(" ")}`, ...seen].join("\n    ");
}

export class Findings {
  readonly #dialect;
  readonly #sent = new Set<Operation>();
  readonly #succeeded = new Set<Operation>();
  readonly #used = new Set<string>();
  readonly #unexplained = new Map<string, Difference[]>();
  readonly #abandoned: string[] = [];
  #requests = 0;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  /** Says whether every difference is deliberate. */
  record(
    scenario: string,
    request: Request,
    answers: Difference["answers"],
    differences: Difference[],
  ): boolean {
    this.#requests++;
    const operation = operationOf(this.#dialect.operations, request);
    if (operation) this.#sent.add(operation);
    if (operation && Object.values(answers).every(succeeded)) this.#succeeded.add(operation);

    const unexplained = differences.filter((difference) => {
      const [id] = Object.entries(this.#dialect.deliberate).find(([, matches]) => matches(difference)) ?? [];
      if (id) this.#used.add(id);
      return !id;
    });
    for (const difference of unexplained) {
      const { where, upstream, rackwire } = difference;
      const title =
        where === "status"
          ? `${operation ? shapeOf(operation.line) : scenario}: upstream ${upstream}, Rackwire ${rackwire}`
          : `${request.path.split(/[/?]|\.json/, 3).join("/")}: ${where}`;
      this.#unexplained.set(title, [...(this.#unexplained.get(title) ?? []), difference]);
    }
    return unexplained.length === 0;
  }

  abandon(scenario: string, reason: string): void {
    this.#abandoned.push(`ABANDONED: ${scenario}: ${reason}`);
  }

  /** What fails the run. Only a run of every scenario can be held to cover everything. */
  problems(whole: boolean, examples = EXAMPLES_SHOWN): string[] {
    const differences = [...this.#unexplained].map(([title, all]) =>
      [`DIFFERENT (${all.length}): ${title}`, ...all.slice(0, examples).map(example)].join("\n"),
    );
    return [...differences, ...this.#abandoned, ...(whole ? this.#gaps() : [])];
  }

  summary(): string {
    const { operations, deliberate } = this.#dialect;
    return (
      `${this.#requests} requests; ${this.#sent.size} of ${operations.length} operations sent, ${this.#succeeded.size} with success; ` +
      `${this.#used.size} of ${Object.keys(deliberate).length} documented differences seen, ` +
      `${[...this.#unexplained.values()].flat().length} undocumented`
    );
  }

  #gaps(): string[] {
    const uncovered = this.#dialect.operations.flatMap((operation) => {
      const name = shapeOf(operation.line);
      if (!this.#sent.has(operation)) return `NEVER SENT: ${name}`;
      if (!this.#succeeded.has(operation)) return operation.neverSucceeds ? [] : `NEVER SUCCEEDED: ${name}`;
      return operation.neverSucceeds ? `SUCCEEDED, but is listed as unable to: ${name}` : [];
    });
    const unused = Object.keys(this.#dialect.deliberate).filter((id) => !this.#used.has(id));
    return [...uncovered, ...unused.map((id) => `DOCUMENTED, but never seen: ${id}`)];
  }
}

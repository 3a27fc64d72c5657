/** One import: posts a source's documents in batches that fit Rackwire's limits, and gathers the report. */
import {
  type BatchAnswer,
  batchAnswer,
  IMPORT_PATH,
  MAX_BATCH_BYTES,
  MAX_BATCH_ITEMS,
  type Outcome,
  type SourceName,
} from "../../src/imports/batch-schema.ts";
import type { JsonObject } from "../../src/json.ts";
import { type Client, JsonText, RequestFailed } from "../client.ts";
import { writeExact } from "../exact-json.ts";
import { Report } from "./report.ts";

/** Keeps a batch under the limit on a body's values too. One larger item goes alone. */
const USUAL_BATCH_BYTES = 200_000;
/** Refusals that may be of one item, or of the batch's size. */
const DIVISIBLE = [400, 409, 413];

export interface Sending {
  /** The most items in a batch. */
  size?: number;
  /** Whose importer takes them, if not the run's own. */
  to?: SourceName;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

export class Run {
  readonly rackwire: Client;
  readonly report: Report;
  readonly #source: SourceName;
  readonly #progress: (line: string) => void;
  /** What a dry run would have written by now. */
  readonly #facts = new Map<string, unknown>();

  constructor(rackwire: Client, source: SourceName, dryRun: boolean, progress: (line: string) => void) {
    this.rackwire = rackwire;
    this.report = new Report(source, dryRun);
    this.#source = source;
    this.#progress = progress;
  }

  /** Sends the items in their order, so what others refer to goes first. The outcomes are in the report too. */
  async send(
    kind: string,
    items: Iterable<JsonObject> | AsyncIterable<JsonObject>,
    { size = MAX_BATCH_ITEMS, to = this.#source }: Sending = {},
  ): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    let batch: JsonObject[] = [];
    let bytes = 0;
    const flush = async () => {
      for (const outcome of await this.#divide(to, kind, batch)) {
        outcomes.push(outcome);
        this.report.add(kind, outcome);
      }
      this.#progress(`${kind}: ${outcomes.length}`);
      batch = [];
      bytes = 0;
    };
    for await (const item of items) {
      const more = Buffer.byteLength(JSON.stringify(item));
      if (batch.length >= size || (batch.length > 0 && bytes + more > USUAL_BATCH_BYTES)) await flush();
      batch.push(item);
      bytes += more;
    }
    if (batch.length > 0) await flush();
    return outcomes;
  }

  async #divide(to: SourceName, kind: string, items: JsonObject[]): Promise<Outcome[]> {
    try {
      const answer = await this.#post(to, kind, items);
      for (const [key, fact] of Object.entries(answer.facts)) this.#facts.set(key, fact);
      for (const note of answer.notes) this.report.note(note);
      return answer.items;
    } catch (error) {
      if (!(error instanceof RequestFailed && DIVISIBLE.includes(error.status))) throw error;
      const [only, second] = items;
      if (!second) {
        const name = textOf(only?.name);
        const id = textOf(only?.uuid) ?? textOf(only?.id) ?? name ?? kind;
        return [{ id, name, outcome: "skipped", reason: error.message }];
      }
      const half = Math.ceil(items.length / 2);
      const first = await this.#divide(to, kind, items.slice(0, half));
      return [...first, ...(await this.#divide(to, kind, items.slice(half)))];
    }
  }

  /** A dry run posts again until the batch has been told every earlier fact that it asks for. */
  async #post(to: SourceName, kind: string, items: JsonObject[]): Promise<BatchAnswer> {
    const assumed = new Map<string, unknown>();
    for (;;) {
      const text = writeExact({
        kind,
        items,
        dry_run: this.report.dryRun,
        assumed: Object.fromEntries(assumed),
      });
      if (Buffer.byteLength(text) > MAX_BATCH_BYTES)
        throw new RequestFailed(413, `It is larger than the limit of ${MAX_BATCH_BYTES} bytes.`);
      const answer = await this.rackwire.read(
        batchAnswer,
        "POST",
        `${IMPORT_PATH}/${to}`,
        new JsonText(text),
      );
      const known = answer.asked.filter((key) => this.#facts.has(key) && !assumed.has(key));
      if (known.length === 0) return answer;
      for (const key of known) assumed.set(key, this.#facts.get(key));
    }
  }
}

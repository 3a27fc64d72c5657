/** What an import did, or would do. */
import { table } from "../../agent-bridge/text-table.ts";
import { OUTCOMES, type Outcome } from "../../src/imports/batch-schema.ts";

type Counts = Record<Outcome["outcome"], number>;
type Item = Outcome & { kind: string };

const WORDS = { kept: "kept as Rackwire has it", skipped: "not carried" };

const lacks = ({ outcome, dropped = [] }: Outcome) => outcome in WORDS || dropped.length > 0;

function linesOf({ kind, id, name, outcome, reason, dropped = [] }: Item): string[] {
  const words: Partial<Record<string, string>> = WORDS;
  return [
    `${kind.replaceAll("_", " ")} ${name ? `${name} (${id})` : id}: ${words[outcome] ?? outcome}${reason ? `. ${reason}` : ""}`,
    ...dropped.map(({ field, reason }) => `  without ${field}: ${reason}`),
  ];
}

export class Report {
  readonly source: string;
  readonly dryRun: boolean;
  readonly #counts = new Map<string, Counts>();
  /** Only those of which there is something to say. */
  readonly #items: Item[] = [];
  readonly #skipped = new Set<string>();
  readonly #notes = new Set<string>();

  constructor(source: string, dryRun: boolean) {
    this.source = source;
    this.dryRun = dryRun;
  }

  add(kind: string, item: Outcome): void {
    const counts = this.#counts.get(kind) ?? { created: 0, updated: 0, unchanged: 0, kept: 0, skipped: 0 };
    counts[item.outcome]++;
    this.#counts.set(kind, counts);
    if (item.outcome === "skipped") this.#skipped.add(`${kind} ${item.id}`);
    if (lacks(item) || item.reason) this.#items.push({ kind, ...item });
  }

  /** By the source's id. */
  wasSkipped(kind: string, id: string): boolean {
    return this.#skipped.has(`${kind} ${id}`);
  }

  /** Something that the operator should know, which is no fault of one item. */
  note(text: string): void {
    this.#notes.add(text);
  }

  /** Rackwire has all that was read, as the source has it. */
  get isComplete(): boolean {
    return !this.#items.some(lacks);
  }

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  toJSON() {
    return {
      source: this.source,
      dry_run: this.dryRun,
      complete: this.isComplete,
      counts: Object.fromEntries(this.#counts),
      items: this.#items,
      notes: [...this.#notes],
    };
  }

  lines(): string[] {
    const rows = [...this.#counts].map(([kind, counts]) => [
      kind.replaceAll("_", " "),
      ...OUTCOMES.map((outcome) => String(counts[outcome])),
    ]);
    const heading = ["KIND", "CREATED", "UPDATED", "UNCHANGED", "KEPT", "NOT CARRIED"];
    const hasWritten = [...this.#counts.values()].some(({ created, updated }) => created + updated > 0);
    const ending = this.dryRun
      ? "This was a dry run: nothing was written."
      : hasWritten
        ? "Rackwire now only observes. Stop the source's services, then run `rackwire resume`."
        : "Nothing changed.";
    return [this.#items.flatMap(linesOf), table([heading, ...rows]), [...this.#notes], [ending]]
      .filter((part) => part.length > 0)
      .flatMap((part, at) => (at === 0 ? part : ["", ...part]));
  }
}

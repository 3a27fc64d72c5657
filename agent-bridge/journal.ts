/**
 * What each command has come to, so that a repeat never acts twice. One JSON line is appended for the
 * intent, each checkpoint and the outcome; a command's last line is its state. No arguments are kept.
 */
import { type FileHandle, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { outcome } from "../src/bridges/protocol/tunnel.ts";
import { replaceFile } from "./durable-file.ts";
import { errorCode } from "./error-text.ts";
import type { Log } from "./log.ts";

const LIMITS = { keepMs: 7 * 24 * 3_600_000, maxEntries: 200_000, compactAfterLines: 10_000 };

const entry = v.object({
  id: v.string(),
  node: v.string(),
  name: v.string(),
  at: v.number(),
  checkpoint: v.optional(v.record(v.string(), v.union([v.string(), v.number(), v.boolean()]))),
  outcome: v.optional(outcome),
});
const line = v.pipe(v.string(), v.parseJson(), entry);

export type JournalEntry = v.InferOutput<typeof entry>;

export class Journal {
  readonly #path: string;
  readonly #limits: typeof LIMITS;
  /** Oldest change first. */
  readonly #entries = new Map<string, JournalEntry>();
  /** Unset while the file may end in a torn line, which makes the next commit rewrite it. */
  #file: FileHandle | undefined;
  #linesUntilCompaction = 0;
  #nextCommit: { entries: JournalEntry[]; done: Promise<void> } | undefined;
  #lastCommit: Promise<void> = Promise.resolve();

  private constructor(path: string, limits: typeof LIMITS) {
    this.#path = path;
    this.#limits = limits;
  }

  static async open(directory: string, log: Log, limits: Partial<typeof LIMITS> = {}): Promise<Journal> {
    const path = join(directory, "journal.jsonl");
    const journal = new Journal(path, { ...LIMITS, ...limits });
    const text = await readFile(path, "utf8").catch((error) => {
      if (errorCode(error) === "ENOENT") return "";
      throw error;
    });
    let damaged = 0;
    // What follows the last newline was torn by a crash, and so was never acted on.
    for (const each of text.split("\n").slice(0, -1)) {
      const parsed = v.safeParse(line, each);
      if (parsed.success) journal.#remember(parsed.output);
      else damaged++;
    }
    if (damaged > 0) log.warn("Skipped damaged lines in the journal. Check the disk.", { path, damaged });
    await journal.#compact();
    return journal;
  }

  get(id: string): JournalEntry | undefined {
    return this.#entries.get(id);
  }

  unfinished(node: string): JournalEntry[] {
    return [...this.#entries.values()].filter((each) => each.node === node && !each.outcome);
  }

  /** Resolves once the entry is on disk. Entries that arrive during one fsync share the next. */
  record({ id, node, name, checkpoint, outcome }: Omit<JournalEntry, "at">): Promise<void> {
    const recorded = { id, node, name, at: Date.now(), checkpoint, outcome };
    this.#remember(recorded);
    if (!this.#nextCommit) {
      const entries: JournalEntry[] = [];
      const done = this.#lastCommit.then(() => this.#commit(entries));
      this.#nextCommit = { entries, done };
      this.#lastCommit = done.catch(() => {});
    }
    this.#nextCommit.entries.push(recorded);
    return this.#nextCommit.done;
  }

  async close(): Promise<void> {
    await this.#lastCommit;
    await this.#closeFile();
  }

  #remember(recorded: JournalEntry): void {
    this.#entries.delete(recorded.id);
    this.#entries.set(recorded.id, recorded);
  }

  async #commit(entries: JournalEntry[]): Promise<void> {
    this.#nextCommit = undefined;
    this.#linesUntilCompaction -= entries.length;
    if (!this.#file || this.#linesUntilCompaction < 0) return this.#compact();
    try {
      await this.#file.appendFile(linesOf(entries));
      await this.#file.datasync();
    } catch (error) {
      await this.#closeFile();
      throw error;
    }
  }

  async #compact(): Promise<void> {
    const { keepMs, maxEntries, compactAfterLines } = this.#limits;
    const oldest = Date.now() - keepMs;
    for (const { id, at, outcome } of this.#entries.values()) {
      // An unfinished command may be repeated after an outage of any length. A cancel is what ends it.
      if (outcome && (at < oldest || this.#entries.size > maxEntries)) this.#entries.delete(id);
    }
    await this.#closeFile();
    await replaceFile(this.#path, linesOf([...this.#entries.values()]));
    this.#file = await open(this.#path, "a");
    this.#linesUntilCompaction = Math.max(compactAfterLines, this.#entries.size);
  }

  async #closeFile(): Promise<void> {
    const file = this.#file;
    this.#file = undefined;
    await file?.close();
  }
}

function linesOf(entries: JournalEntry[]): string {
  return entries.map((each) => `${JSON.stringify(each)}\n`).join("");
}

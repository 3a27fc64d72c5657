/**
 * The database of `rackwire serve`. Like D1, it is SQLite in one Durable Object. Miniflare's stand-in for D1
 * keeps the same file, but takes many times as long for each batch as SQLite does.
 */
import { DurableObject } from "cloudflare:workers";
import { queue, type Result, type Statement } from "./batches.ts";
import { rowsOf, shapes } from "./rows.ts";

const FOR_EVER_MS = 2 ** 30;

const onlyReads = ({ sql }: Statement) => sql.startsWith("select");

export class LocalDatabase extends DurableObject {
  #isAttending = false;

  /** Starts to work through the queue, unless it does already. */
  attend(): void {
    if (this.#isAttending) return;
    this.#isAttending = true;
    // An instance that failed to commit, as on a full disk, has left these.
    for (const batch of queue.running.splice(0)) batch.settle(new Error("D1_ERROR: The database was reset."));
    // workerd would otherwise see nothing that the object waits for.
    setInterval(() => undefined, FOR_EVER_MS);
    this.ctx.waitUntil(this.#work());
  }

  /** For migrations, which come from outside the isolate. */
  runScripts(scripts: string[]): string {
    const outcome = this.#attempt(scripts.map((sql) => ({ sql, values: [] })));
    shapes.clear();
    if (outcome instanceof Error) throw outcome;
    return JSON.stringify(outcome);
  }

  async #work(): Promise<never> {
    for (;;) {
      if (queue.waiting.length === 0) await new Promise<void>((wake) => (queue.onArrival = wake));
      const taken = queue.waiting.splice(0);
      queue.running = taken;
      const outcomes = taken.map((batch) => ({ batch, outcome: this.#attempt(batch.statements) }));
      // They share one commit, and nobody learns of a write before it is durable.
      if (!taken.every(({ statements }) => statements.every(onlyReads))) await this.ctx.storage.sync();
      queue.running = [];
      for (const { batch, outcome } of outcomes) batch.settle(outcome);
    }
  }

  #attempt(statements: Statement[]): Result[] | Error {
    const runAll = () => statements.map((statement) => this.#run(statement));
    try {
      return statements.every(onlyReads) ? runAll() : this.ctx.storage.transactionSync(runAll);
    } catch (error) {
      return new Error(`D1_ERROR: ${error instanceof Error ? error.message : error}`);
    }
  }

  #run({ sql, values }: Statement): Result {
    const cursor = this.ctx.storage.sql.exec(sql, ...values);
    const results = rowsOf(sql, cursor);
    return { results, meta: { rows_read: cursor.rowsRead, rows_written: cursor.rowsWritten } };
  }
}

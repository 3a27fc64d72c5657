/** The part of D1's binding that Rackwire uses, under `rackwire serve`. */
import { type Batch, queue, type Result, type Statement } from "./batches.ts";
import type { LocalDatabase } from "./database-object.ts";

/** A batch that waits this long asks whether the object is still there. */
const PATIENCE_MS = 2000;
/** Behind the first in the queue. Thousands of short timers would take the time that a busy database lacks. */
const FOLLOWER_PATIENCE_MS = 60_000;

/** D1 sends values as JSON. */
function toBound(value: unknown): SqlStorageValue {
  if (typeof value === "string" || value === null) return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "boolean") return Number(value);
  throw new Error(`D1_TYPE_ERROR: Type '${typeof value}' not supported`);
}

export function databaseBinding(object: () => DurableObjectStub<LocalDatabase>) {
  let askedAt = 0;

  /** One asks for all. The object's own work queues behind these calls, so one from each of thousands would stop it. */
  function askAfterObject(): void {
    if (Math.abs(Date.now() - askedAt) < PATIENCE_MS / 2) return;
    askedAt = Date.now();
    const giveUp = (error: unknown) => {
      for (const each of [...queue.running, ...queue.waiting.splice(0)])
        each.settle(new Error(`D1_ERROR: ${error}`));
    };
    object().attend().catch(giveUp);
  }

  async function batch(statements: Statement[]): Promise<Result[]> {
    if (!queue.onArrival) await object().attend();
    const { promise, resolve } = Promise.withResolvers<Result[] | Error>();
    const own: Batch = { statements, settle: resolve };
    // Without a timer, workerd would also take this request for one that hangs.
    const watch = setInterval(
      askAfterObject,
      queue.waiting.length === 0 ? PATIENCE_MS : FOLLOWER_PATIENCE_MS,
    );
    queue.waiting.push(own);
    queue.onArrival?.();
    const outcome = await promise;
    clearInterval(watch);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  return {
    prepare: (sql: string) => ({
      bind: (...values: unknown[]): Statement => ({ sql, values: values.map(toBound) }),
    }),
    batch,
  };
}

/** Adds up what the isolates have measured. A sum is stored before anyone is shown it, so none ever falls. */
import { DurableObject } from "cloudflare:workers";
import { Database } from "../src/db/database.ts";
import type { Env } from "../src/env.ts";
import { type Census, isFresh, takeCensus } from "../src/metrics/census.ts";
import { type Series, Tally } from "../src/metrics/histograms.ts";
import { Mutex } from "./mutex.ts";

const SERIES = "series:";

export class MetricsObject extends DurableObject<Env> {
  readonly #tally = new Tally();
  readonly #counting = new Mutex();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    for (const [, series] of ctx.storage.kv.list<Series>({ prefix: SERIES })) this.#tally.add(series);
  }

  add(batch: Series[]): void {
    for (const more of batch) {
      const added = this.#tally.add(more);
      if (added) this.ctx.storage.kv.put(SERIES + added[0], added[1]);
    }
  }

  /** All the sums, with the caller's own last batch. */
  sums(batch: Series[]): Series[] {
    this.add(batch);
    return this.#tally.all();
  }

  census(): Promise<Census> {
    return this.#counting.run(async () => {
      const kept = this.ctx.storage.kv.get<Census>("census");
      if (kept && isFresh(kept, Date.now())) return kept;
      const census = await takeCensus(new Database(this.env.DB));
      this.ctx.storage.kv.put("census", census);
      return census;
    });
  }
}

import type { JsonObject } from "../json.ts";

/**
 * Facts about what is planned but not stored: the earlier items of this batch and, in a dry run, of earlier batches.
 * A planner looks in the database and then here, so a dry run and a real one are the same code. The command keeps a
 * dry run's facts, and posts a batch again with those that it asked for. So a fact is small JSON, and no secret.
 *
 * @example
 * const isTaken = storedNames.has(name) || planned.get(`node name ${name}`) !== undefined;
 * planned.set(`node name ${name}`, uuid);
 */
export class Planned {
  readonly facts = new Map<string, unknown>();
  readonly asked = new Set<string>();
  readonly #assumed: Map<string, unknown>;

  constructor(assumed: JsonObject) {
    this.#assumed = new Map(Object.entries(assumed));
  }

  get(key: string): unknown {
    if (this.facts.has(key)) return this.facts.get(key);
    if (!this.#assumed.has(key)) this.asked.add(key);
    return this.#assumed.get(key);
  }

  set(key: string, value: unknown): void {
    this.facts.set(key, value);
  }
}

/** The only way to D1: statements made with drizzle's `sql`, run as batches, within the platform's limits. */
import type { SQL } from "drizzle-orm";
import { ApiError, interrupted } from "../errors.ts";
import { PlatformLimit } from "../limits.ts";
import { render } from "./render.ts";

export type RawRow = Record<string, unknown>;

/** A statement, and what its rows mean. */
export interface Query<Result> {
  statement: SQL;
  decode(rows: RawRow[]): Result;
}

type Results<Queries> = { [Index in keyof Queries]: Queries[Index] extends Query<infer R> ? R : never };

const ATTEMPTS = 4;
const encoder = new TextEncoder();

/** SQLite's own refusals are final. Anything else (a reset, a lost connection, overload) may pass. */
const isFinal = (error: unknown) => /SQLITE_(?!BUSY|LOCKED|IOERR)|D1_TYPE_ERROR/.test(String(error));

/** The values of one statement bound the size of the row that it writes, unless it updates only a part. */
export function checkRowSize(values: unknown[]): void {
  const texts = values.filter((value) => typeof value === "string");
  const units = texts.reduce((sum, text) => sum + text.length, 0);
  if (units * 3 <= PlatformLimit.rowBytes) return;
  if (texts.reduce((sum, text) => sum + encoder.encode(text).length, 0) > PlatformLimit.rowBytes) {
    throw new ApiError(413, `The record would be larger than the limit of ${PlatformLimit.rowBytes} bytes.`);
  }
}

export class Database {
  readonly #d1: D1Database;
  #queries = 0;

  constructor(d1: D1Database) {
    this.#d1 = d1;
  }

  /** How many more statements this invocation may send. */
  get remaining(): number {
    return PlatformLimit.queriesPerInvocation - this.#queries;
  }

  /** Runs the queries in one round trip, on one snapshot. */
  async read<Queries extends Query<unknown>[]>(...queries: Queries): Promise<Results<Queries>> {
    const rows = await this.batch(queries.map((query) => query.statement));
    // `map` forgets the tuple's types.
    return queries.map((query, index) => query.decode(rows[index] ?? [])) as Results<Queries>;
  }

  async get<Result>(query: Query<Result>): Promise<Result> {
    const [result] = await this.read(query);
    return result;
  }

  /** Runs the statements atomically. It is sent again after an unclear error, so it must be safe to repeat. */
  async batch(statements: SQL[]): Promise<RawRow[][]> {
    const prepared = statements.map((statement) => this.#prepare(statement));
    for (let attempt = 1; ; attempt++) {
      this.#count(prepared.length);
      try {
        return (await this.#d1.batch<RawRow>(prepared)).map((result) => result.results);
      } catch (error) {
        if (isFinal(error)) throw error;
        if (attempt === ATTEMPTS)
          throw interrupted(
            `The database did not answer (${error}). A change may have taken effect. Check, then try again.`,
          );
        await pause(attempt * 50);
      }
    }
  }

  #prepare(statement: SQL): D1PreparedStatement {
    const { texts, values } = render(statement);
    const text = texts.join("?");
    if (text.length > PlatformLimit.statementBytes) throw new Error("A statement is longer than D1 allows");
    checkRowSize(values);
    return this.#d1.prepare(text).bind(...values);
  }

  #count(statements: number): void {
    this.#queries += statements;
    if (this.#queries > PlatformLimit.queriesPerInvocation) {
      throw new Error(`More than ${PlatformLimit.queriesPerInvocation} queries in one invocation`);
    }
  }
}

/** Waits for a random part of the time, so that rivals do not retry in step. */
export const pause = (longestMs: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, Math.random() * longestMs));

/**
 * How a batch reaches the database under `rackwire serve`. workerd runs the Worker and every object in one
 * isolate, so it waits in this queue, and needs neither a request nor a copy.
 */
import type { RawRow } from "../db/database.ts";

export interface Statement {
  sql: string;
  values: SqlStorageValue[];
}

export interface Result {
  results: RawRow[];
  meta: { rows_read: number; rows_written: number };
}

export interface Batch {
  statements: Statement[];
  /** Called once its outcome is on the disk. */
  settle(outcome: Result[] | Error): void;
}

export const queue: {
  waiting: Batch[];
  /** Taken by the object, and not settled yet. */
  running: Batch[];
  /** Wakes the object. */
  onArrival?: () => void;
} = { waiting: [], running: [] };

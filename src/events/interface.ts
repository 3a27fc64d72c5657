/** All that the rest of Rackwire may use of events. */
import { logExtent } from "../changelog/store.ts";
import type { Query } from "../db/database.ts";

export type { Event } from "./event-schema.ts";
export { type Reader, readerFor } from "./reader.ts";
export { readEvents } from "./reading.ts";

export function newestSequence(): Query<number> {
  const { statement, decode } = logExtent();
  return { statement, decode: (rows) => decode(rows).latest };
}

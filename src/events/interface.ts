/** All that the rest of Rackwire may use of events. */
export type { Event } from "./event-schema.ts";
export { readerFor } from "./reader.ts";
export { readEvents } from "./reading.ts";

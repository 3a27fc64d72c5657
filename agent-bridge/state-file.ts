/** Small files in the state directory, which a crash leaves either old or new. */
import { readFile } from "node:fs/promises";
import * as v from "valibot";
import { replaceFile } from "./durable-file.ts";
import { errorCode } from "./error-text.ts";
import type { Log } from "./log.ts";

/** Undefined if the file is missing or damaged. */
export async function readState<Output>(path: string, schema: v.GenericSchema<unknown, Output>, log: Log) {
  const text = await readFile(path, "utf8").catch((error) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  if (text === undefined) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  log.warn("ignoring a damaged state file", { path });
  return undefined;
}

/** A file that mirrors something in memory. Saves that wait their turn share one write. */
export class StateFile {
  readonly #write: () => Promise<void>;
  #last: Promise<void> = Promise.resolve();
  #waiting: Promise<void> | undefined;

  constructor(path: string, render: () => string) {
    this.#write = () => {
      this.#waiting = undefined;
      return replaceFile(path, render());
    };
  }

  /** Resolves once the present state, or a later one, is on disk. */
  save(): Promise<void> {
    this.#waiting ??= this.#last.then(this.#write, this.#write);
    this.#last = this.#waiting;
    return this.#waiting;
  }
}

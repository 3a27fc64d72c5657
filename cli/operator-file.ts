import { readTextFile } from "../agent-bridge/config-file.ts";
import { messageOf } from "../agent-bridge/error-text.ts";

/** Reads and parses a file that an operator names. A failure's message begins with its path. */
export function readOperatorFile<Parsed>(path: string, parse: (text: string) => Parsed): Parsed {
  try {
    return parse(readTextFile(path));
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}

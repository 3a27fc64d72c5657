/** JSON that passes through with its numbers as they were written: `1.0` and 2^63 would change in JavaScript. */
import { randomUUID } from "node:crypto";

/** Begins a string that stands for a number. No source can guess it. */
const MARK = randomUUID();
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");

export const parseExact = (text: string): unknown =>
  JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) =>
      token.startsWith('"') || String(Number(token)) === token ? token : `"${MARK}${token}"`,
    ),
  );

export const writeExact = (value: unknown): string => JSON.stringify(value).replace(MARKED, "$1");

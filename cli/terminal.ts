/** What commands print. Much of it is other people's text, which must not steer the terminal. */

import { createInterface } from "node:readline/promises";
import { table } from "../agent-bridge/text-table.ts";

export interface Output {
  json?: boolean;
}

export const JSON_OPTION = ["--json", "print the answer as JSON"] as const;

const STEERING = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export const plain = (lines: string[]): string => lines.map((line) => line.replace(STEERING, "?")).join("\n");

/** `JSON.stringify` escapes only the first 32 controls. The rest are escaped here, which keeps their value. */
export const toJson = (value: unknown, indent = 2): string =>
  JSON.stringify(value, null, indent).replace(STEERING, (char) =>
    char === "\n" ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const print = ({ json }: Output, value: unknown, lines: string[]): void =>
  console.log(json ? toJson(value) : plain(lines));

/** A line for each fact that has a value, or several if it has several. */
export const facts = (named: Record<string, string | string[] | null | undefined>): string[] =>
  table(
    Object.entries(named).flatMap(([name, value]) =>
      [value ?? []].flat().map((line, at) => [at === 0 ? `${name}:` : "", line]),
    ),
  );

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** In UTC, to the second. */
export const moment = (time: string): string => `${new Date(time).toISOString().slice(0, 19)}Z`;

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

export function since(time: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `since ${moment(time)} (${Math.floor(seconds / size)} ${unit})`;
}

/** False with no terminal to ask on. The question goes to standard error. */
export async function isConfirmed(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(question).finally(() => terminal.close());
  return answer.trim() === "yes";
}

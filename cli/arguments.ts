/** Parsers of the options that several commands have. */
import { InvalidArgumentError } from "commander";

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** For an option that may be repeated, or hold several values with commas between. */
export const listed = (text: string, before: string[] = []): string[] => [...before, ...text.split(",")];

/** An inventory as it was written, whatever its format: every value is still text, and knows where it stands. */

export type Place = { row: number; column?: string } | { line: number; path?: string };

/** `bare` is for a JSON or YAML value without quotes, which may be a number or a flag. */
export type Text = { kind: "text"; place: Place; text: string; bare?: boolean };
export type Mapping = { kind: "mapping"; place: Place; entries: [string, Written][] };
export type Written = Text | Mapping | { kind: "list"; place: Place; items: Written[] };

export interface Finding {
  place: Place | undefined;
  message: string;
}

export const lineOf = (place: Place | undefined) => (!place ? 0 : "row" in place ? place.row : place.line);

export function describePlace(place: Place): string {
  if ("row" in place) return `row ${place.row}${place.column ? `, column ${place.column}` : ""}`;
  return `line ${place.line}${place.path ? `, ${place.path}` : ""}`;
}

/** No message quotes a value that failed its check: a stray comma can put a password in any column. */
export class Findings {
  readonly errors: Finding[] = [];
  readonly #notes = new Set<string>();

  get notes(): string[] {
    return [...this.#notes];
  }

  error(place: Place | undefined, message: string): undefined {
    this.errors.push({ place, message });
  }

  note(message: string): void {
    this.#notes.add(message);
  }

  text(value: Written): string | undefined {
    return value.kind === "text" ? value.text.trim() : this.error(value.place, "expected one value");
  }

  entries(value: Written): [string, Written][] {
    if (value.kind === "mapping") return value.entries;
    this.error(value.place, "expected keys with values");
    return [];
  }

  items(value: Written): Written[] {
    if (value.kind === "list") return value.items;
    this.error(value.place, "expected a list");
    return [];
  }
}

export const isEmpty = (value: Written): boolean => value.kind === "text" && value.text.trim() === "";

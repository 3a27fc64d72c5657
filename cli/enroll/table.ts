/** CSV as spreadsheets save it and people type it, and Bifrost's old CSV, which has no header. */
import { isIP } from "node:net";
import { CsvError, parse } from "csv-parse/sync";
import { NOT_UTF8 } from "../../agent-bridge/config-file.ts";
import { columnOf, isSecret } from "./columns.ts";
import { readMac } from "./macs.ts";
import type { Findings, Mapping, Written } from "./written.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const MOST_TITLE_LINES = 50;

const BIFROST_HEADER =
  `mac bmc_username bmc_password bmc_address cpus memory_mb local_gb flavor type uuid name
  ipv4_address ipmi_target_channel ipmi_target_address ipmi_transit_channel ipmi_transit_address driver
  provisioning_ipv4_address`.split(/\s+/);
const FEWEST_BIFROST_CELLS = 7;

const rowsOf = (text: string, delimiter: string): string[][] =>
  parse(text, {
    delimiter,
    record_delimiter: "\n",
    trim: true,
    relax_quotes: true,
    relax_column_count: true,
  });

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return rowsOf(line, delimiter)[0] ?? [];
  } catch {
    return [];
  }
}

export interface Layout {
  delimiter: string;
  /** The lines above the header, or above Bifrost's first row. */
  title: number;
  bifrost: boolean;
}

/** The header is the line, and the delimiter the one, that gives the most known columns. */
export function findLayout(text: string): Layout | undefined {
  const readings = text.split("\n", MOST_TITLE_LINES).flatMap((line, title) =>
    DELIMITERS.map((delimiter) => {
      const cells = cellsOf(line, delimiter);
      return { delimiter, title, cells, known: cells.filter(columnOf).length };
    }),
  );
  const [best] = readings.filter(isHeader).toSorted((one, other) => other.known - one.known);
  if (best && (best.known > 1 || !readings.some(isBifrostRow))) return { ...best, bifrost: false };
  const first = readings.find(isBifrostRow);
  if (!first) return undefined;
  // A first row with a bad MAC is an error, not a title.
  const { delimiter } = first;
  const wide = readings.find((each) => each.delimiter === delimiter && isWide(each.cells));
  return { delimiter, title: Math.min(first.title, wide?.title ?? first.title), bifrost: true };
}

/** Errors quote a header, so a row whose user is "user" must not pass for one. */
function isHeader({ cells, known }: { cells: string[]; known: number }): boolean {
  if (cells.some((cell) => readMac(cell) || isIP(cell) || cell.includes("://"))) return false;
  return (
    known > 2 ||
    cells.some((cell) => /^(name|uuid|(ipmi_|redfish_)?address)$/.test(columnOf(cell)?.key ?? ""))
  );
}

const isWide = (cells: string[]) => cells.filter(Boolean).length >= 4;
const isBifrostRow = ({ cells }: { cells: string[] }) =>
  cells.length >= FEWEST_BIFROST_CELLS && readMac(cells[0] ?? "") !== undefined;

const letters = (at: number): string =>
  (at >= 26 ? letters(Math.floor(at / 26) - 1) : "") + String.fromCharCode(65 + (at % 26));

function cellProblem(text: string, secret: boolean): string | undefined {
  if (text.includes("\uFFFD")) return `${NOT_UTF8} ("CSV UTF-8" in Excel)`;
  if (/^#(NAME\?|REF!|VALUE!|N\/A|DIV\/0!|NUM!|ERROR!)$/.test(text))
    return "holds a spreadsheet's error; format the column as text, and type the value again";
  if (secret && /^\d([.,]\d+)?E\+\d\d$/.test(text))
    return 'a spreadsheet seems to have rounded this as a number; type it again as text, or write ="VALUE" if it is right';
  return undefined;
}

/** What Bifrost assumed for each row. */
function withBifrostDefaults({ place, entries }: Mapping): Mapping {
  const given = new Map(entries.filter(([, cell]) => cell.kind === "text" && cell.text !== ""));
  const set = (key: string, text: string) => given.set(key, { kind: "text", place, text });
  const driver = given.get("driver");
  if (driver?.kind !== "text" || driver.text.includes("ipmi")) set("driver", "ipmi");
  if (given.has("ipmi_target_address")) set("ipmi_bridging", "single");
  if (given.has("ipmi_transit_address")) set("ipmi_bridging", "dual");
  set("cpu_arch", "x86_64");
  return { kind: "mapping", place, entries: [...given] };
}

export function readTable(
  text: string,
  { delimiter, title, bifrost }: Layout,
  findings: Findings,
): Mapping[] {
  const lines = text.split("\n");
  for (const [at, line] of lines.slice(0, title).entries())
    if (!line.startsWith("#") && isWide(cellsOf(line, delimiter)) && cellsOf(line, delimiter).some(readMac))
      findings.error({ row: at + 1 }, "looks like a machine, but is above the header");

  let rows: string[][];
  try {
    rows = rowsOf(lines.slice(title).join("\n"), delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The parser's own message quotes the cell.
    const place = { row: title + Number(error.records) + 1, column: letters(Number(error.index)) };
    findings.error(place, 'a quote is not closed where the cell ends; write a " within quotes as ""');
    return [];
  }

  const header = bifrost ? BIFROST_HEADER : (rows[0] ?? []).map((name) => name.trim());
  const columns = header.map(columnOf);
  const placeOf = (row: number, at: number) => ({
    row,
    column: header[at] ? `${letters(at)} (${header[at]})` : letters(at),
  });
  const meanings = columns.map((column) => JSON.stringify(column));
  const usable = header.map((name, at) => {
    const first = meanings.indexOf(meanings[at] ?? "");
    if (columns[at] && first === at) return true;
    if (columns[at]) findings.error(placeOf(title + 1, at), `means the same as column ${letters(first)}`);
    else if (name)
      findings.error(
        placeOf(title + 1, at),
        `is not a known column; rename it (see docs/enrolling.md), remove it, or keep it as "extra.${name}"`,
      );
    return false;
  });

  const startsWithSecret = isSecret(columns[0]?.key);
  return rows.flatMap((cells, index): Mapping[] => {
    const row = title + index + 1;
    const repeatsHeader = header.every((name, at) => name === (cells[at]?.trim() ?? ""));
    if (repeatsHeader || cells.every((cell) => cell.trim() === "")) return [];
    if (/^#(?![A-Z/0]+[!?]$|N\/A$)/.test(cells[0] ?? "") && !startsWithSecret) {
      findings.note(`Row ${row} starts with #, so it is taken for a comment.`);
      return [];
    }
    if (/^((sub|grand )?totals?|sum|summe|gesamt):?$/i.test(cells[0] ?? "") && !cells.some(readMac)) {
      findings.error({ row }, "looks like a total, not a machine; remove it");
      return [];
    }
    const stray = cells.findIndex((cell, at) => cell.trim() !== "" && !header[at]);
    if (stray >= 0) {
      const problem = `has a value but no header; a value that holds ${JSON.stringify(delimiter)} needs quotes`;
      findings.error(placeOf(row, stray), problem);
      return [];
    }
    const entries = header.flatMap((name, at): [string, Written][] => {
      if (!usable[at]) return [];
      const [cell = "", place] = [cells[at], placeOf(row, at)];
      const problem = cellProblem(cell, isSecret(columns[at]?.key));
      if (problem) findings.error(place, problem);
      // The formula by which exports keep a spreadsheet from reading text as a number.
      return [[name, { kind: "text", place, text: /^="(.*)"$/s.exec(cell)?.[1] ?? cell }]];
    });
    const node: Mapping = { kind: "mapping", place: { row }, entries };
    return [bifrost ? withBifrostDefaults(node) : node];
  });
}

/** The dialect of Python's `configparser`, in which Ganeti describes an export. */
import { refused } from "../conventions/errors.ts";

export type Ini = Map<string, Map<string, string>>;

/** Keys are in lower case, as Python has them. `%%` stands for `%`. */
export function parseIni(text: string): Ini {
  const sections = new Map<string, Map<string, string[]>>();
  let section: Map<string, string[]> | undefined;
  let open: { lines: string[]; indent: number } | undefined;
  for (const [index, line] of text
    .replace(/^\uFEFF/, "")
    .split(/\r\n|\r|\n/)
    .entries()) {
    const content = line.trim();
    const indent = line.length - line.trimStart().length;
    if (/^[#;]/.test(content)) continue;
    if (content === "" || (open && indent > open.indent)) {
      open?.lines.push(content);
      continue;
    }
    const corrupted = (why: string) =>
      refused("environment_error", `Corrupted export config: line ${index + 1} ${why}`);
    const title = /^\[(.+)\]/.exec(content)?.[1];
    const cut = content.search(/[=:]/);
    if (title !== undefined) {
      if (sections.has(title)) throw corrupted("repeats a section");
      [section, open] = [new Map(), undefined];
      sections.set(title, section);
      continue;
    }
    if (!section || cut < 1) throw corrupted("is neither a [section] nor a key = value within one");
    const key = content.slice(0, cut).trim().toLowerCase();
    if (section.has(key)) throw corrupted("repeats a key");
    open = { lines: [content.slice(cut + 1).trim()], indent };
    section.set(key, open.lines);
  }
  const joined = (lines: string[]) => lines.join("\n").trimEnd().replaceAll("%%", "%");
  return new Map(
    [...sections].map(([title, keys]) => [
      title,
      new Map([...keys].map(([key, lines]) => [key, joined(lines)])),
    ]),
  );
}

const formatValue = (value: string) => value.replaceAll("%", "%%").replace(/\r\n|\r|\n/g, "\n\t");

/** Of keys that differ only in case, the last is kept. */
export const formatIni = (sections: Record<string, Record<string, string>>): string =>
  Object.entries(sections)
    .map(([title, values]) => {
      const keys = new Map(Object.entries(values).map(([key, value]) => [key.toLowerCase(), value]));
      return `[${title}]\n${[...keys].map(([key, value]) => `${key} = ${formatValue(value)}\n`).join("")}\n`;
    })
    .join("");

/** MAC addresses as labels, switches and operating systems spell them. */

export function readMac(written: string): string | undefined {
  const text = written
    .trim()
    .toLowerCase()
    .replace(/\p{Pd}/gu, "-");
  // BSD and Solaris leave out leading zeros.
  if (/^[0-9a-f]{1,2}([:-][0-9a-f]{1,2}){5}$/.test(text))
    return text
      .split(/[:-]/)
      .map((pair) => pair.padStart(2, "0"))
      .join(":");
  const whole = /^(0x)?[0-9a-f]{12}$|^[0-9a-f]{6}[:.\s-][0-9a-f]{6}$/;
  const grouped = /^[0-9a-f]{4}([:.\s-][0-9a-f]{4}){2}$|^[0-9a-f]{2}([:.\s-][0-9a-f]{2}){5}$/;
  if (!whole.test(text) && !grouped.test(text)) return undefined;
  return text.replace(/^0x|[^0-9a-f]/g, "").replace(/..(?!$)/g, "$&:");
}

/** One cell may hold several. */
export const splitMacs = (text: string): string[] =>
  text
    .split(/[,;|/\n]/)
    .flatMap((part) => (readMac(part) ? part : part.split(/\s+/)))
    .filter((part) => part.trim() !== "");

export const macProblem = (text: string): string =>
  /^\d{6,11}$|^\d[.,]\d+e\+?\d+$/i.test(text.trim())
    ? "a spreadsheet seems to have made this MAC address a number; format the column as text, and type it again"
    : "expected a MAC address, as in 52:54:00:12:34:56";

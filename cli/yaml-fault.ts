/** Why a YAML or JSON file does not parse. The parser's own message may quote a password, so it is not passed on. */
import type { YAMLError } from "yaml";

export const QUOTE_IT = "if a value starts with or holds one of ! & * # @ % : , [ { put it in quotes";

/** What comes along when text is pasted. */
const IN_THE_LINE: [RegExp, string][] = [
  [/^```/m, "remove the lines of ```"],
  [/^\s*\/[/*]/m, "remove the comment"],
  [/[\u00A0\u2007\u202F]/, "it has a no-break space; type a plain one"],
  [/[“”„‘’]/, "it has curly quotes; use straight ones"],
];

const BY_CODE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "indent with spaces, not tabs",
  BAD_INDENT: "check the indentation, and that every bracket is closed",
  MISSING_CHAR: "a quote, comma, colon or bracket is missing",
  BAD_DQ_ESCAPE: "within double quotes, write a backslash twice",
  DUPLICATE_KEY: "this key is given twice",
  MULTIPLE_DOCS: "a second document begins; remove the ---",
};

export function causeOf({ code, pos: [offset] }: YAMLError, text: string): string | undefined {
  const line = text.slice(text.slice(0, offset).lastIndexOf("\n") + 1).split("\n", 1)[0] ?? "";
  return IN_THE_LINE.find(([pattern]) => pattern.test(line))?.[1] ?? BY_CODE[code];
}

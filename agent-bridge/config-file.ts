/** Reads the files that an operator writes, however their editor saved them. */

import { readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { parse, TomlError } from "smol-toml";

/** Something in the bridge's setup that the operator must correct. The message says where and how. */
export class ConfigError extends Error {}

/** For a value that holds U+FFFD, which is what decoding leaves of such a letter. In a comment it does no harm. */
export const NOT_UTF8 = "has a letter that is not in UTF-8; save the file as UTF-8";

export const decodeText = (bytes: Buffer): string => new TextDecoder(encodingOf(bytes)).decode(bytes);

export function readTextFile(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    const errno = error instanceof Error && "errno" in error ? Number(error.errno) : 0;
    throw new ConfigError(`cannot be read (${getSystemErrorMap().get(errno)?.[1] ?? "unknown error"})`);
  }
}

/** These files start with an ASCII character, so without a mark a zero byte gives UTF-16 away. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return "utf-8";
}

export function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text.replace(/\r\n?/g, "\n"));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes nearby lines, a token's among them.
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new ConfigError(
      `line ${error.line}, column ${error.column}: ${reason}. ` +
        'Write each setting once, as key = "value", with straight quotes and plain spaces',
    );
  }
}

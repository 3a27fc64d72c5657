/** The YAML library recurses, and a few thousand brackets end the process, where no `catch` can help. */
import { Lexer, Parser } from "yaml";

const MOST_LEVELS = 100;

/** The first line that is nested too deeply to be handed to the library, if any is. */
export function tooDeepLine(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MOST_LEVELS) return text.slice(0, parser.offset).split("\n").length;
  }
  return undefined;
}

/** A file's content, fit for the library. Stock clients take a lone carriage return as a line end too. */
export function shallowYaml(content: string): string {
  const text = content.replace(/\r\n?/g, "\n");
  const line = tooDeepLine(text);
  if (line) throw new Error(`line ${line}: the file is nested too deeply`);
  return text;
}

/** Reads a JSON request body, with its size and depth checked before it is parsed. */
import * as v from "valibot";
import { ApiError, invalid } from "../errors.ts";
import { parseJson } from "../json.ts";

const DEFAULT_MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 25;
/** A parsed value takes many times the memory of its text. */
const MAX_VALUES = 100_000;

const notText = () => invalid("The request body is cut short, or is not UTF-8.");
const utf8 = () => new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
const wholeDecoder = utf8();

/** Undefined once it has passed the limit. */
async function readChunks(request: Request, maxBytes: number): Promise<string | undefined> {
  const decoder = utf8();
  let text = "";
  let bytes = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

async function readWhole(request: Request, maxBytes: number): Promise<string | undefined> {
  const bytes = await request.arrayBuffer();
  return bytes.byteLength > maxBytes ? undefined : wholeDecoder.decode(bytes);
}

export async function readText(request: Request, maxBytes: number): Promise<string> {
  const tooLarge = () => new ApiError(413, `The request body is larger than the limit of ${maxBytes} bytes.`);
  const announced = request.headers.get("Content-Length");
  if (Number(announced) > maxBytes) throw tooLarge();
  // With both headers, it is the chunks that say where the body ends.
  const isBounded = announced !== null && !request.headers.has("Transfer-Encoding");
  const text = await (isBounded ? readWhole : readChunks)(request, maxBytes).catch(() => {
    throw notText();
  });
  if (text === undefined) throw tooLarge();
  return text;
}

function checkShape(text: string): void {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "}" || char === "]") depth--;
    else if ((char === "{" || char === "[") && ++depth > MAX_DEPTH) {
      throw invalid(`The request body is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    }
    if (!inString && (char === "," || char === "{" || char === "[") && ++values > MAX_VALUES) {
      throw new ApiError(413, `The request body has more than the limit of ${MAX_VALUES} values.`);
    }
  }
}

/** Undefined if there is no body. */
export async function readJson(request: Request, maxBytes = DEFAULT_MAX_BYTES): Promise<unknown> {
  const text = await readText(request, maxBytes);
  if (text.trim() === "") return undefined;
  // Any page can make a browser post a form, with its remembered Basic credentials; only JSON needs our consent.
  if (
    request.headers.has("Origin") &&
    !/^application\/[^;]*json\s*(;|$)/i.test(request.headers.get("Content-Type") ?? "")
  ) {
    throw new ApiError(415, "The request body must have the Content-Type application/json.");
  }
  checkShape(text);
  try {
    return parseJson(text);
  } catch {
    // The parser's own message quotes the text, which may hold a password.
    throw invalid("The request body is not valid JSON.");
  }
}

/** Says where and what is wrong, without quoting a value unless the schema's own message does. */
function describe(issue: v.BaseIssue<unknown>, what: string): string {
  const path = v.getDotPath(issue);
  if (issue.type === "strict_object" && issue.expected === "never") return `Unexpected arguments: ${path}`;
  if (path && issue.input === undefined) return `Missing mandatory parameter: ${path}`;
  return `Invalid ${path ?? what}: ${issue.message}`;
}

/** Parses outside data, or refuses it with 400. */
export function parseInput<Output>(
  schema: v.GenericSchema<unknown, Output>,
  input: unknown,
  what = "request",
): Output {
  const parsed = v.safeParse(schema, input, {
    abortEarly: true,
    message: (issue) => (issue.expected ? `expected ${issue.expected}` : `not a valid ${issue.type}`),
  });
  if (parsed.success) return parsed.output;
  throw invalid(describe(parsed.issues[0], what));
}

export const readBody = async <Output>(
  request: Request,
  schema: v.GenericSchema<unknown, Output>,
): Promise<Output> => parseInput(schema, await readJson(request), "request body");

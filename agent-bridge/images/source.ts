/** Reads `http:`, `https:` and `file:` URLs that the allow-list approves. */
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import type { AllowList } from "../allow-list.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure, isUnreachable } from "../handler.ts";
import { httpRequest } from "../http-client.ts";
import { printableUrl } from "../printable-url.ts";

/** What tells one version of a file from the next, as the headers of a conditional request. */
export type Validators = Record<string, string>;

export interface Download {
  body: Readable;
  bytes: number | undefined;
  validators: Validators;
}

/** `subject` names the thing in a message, as in "The image". */
export function parseSourceUrl(text: string, subject: string): URL {
  if (/^(https?|file):\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new CommandFailure("refused", `${subject} must be given as an http, https or file URL.`);
}

/** Throws if the allow-list refuses the URL, so that the cache does not outlive a permission. */
export async function checkAllowed(allow: AllowList, url: URL): Promise<void> {
  try {
    await (url.protocol === "file:" ? allow.imageFile(url) : allow.imageAddresses(url));
  } catch (error) {
    if (!isUnreachable(error)) throw error;
  }
}

/** Undefined if the source still has the version that `known` describes. */
export function openChanged(allow: AllowList, url: URL, signal: AbortSignal, known: Validators) {
  return url.protocol === "file:" ? openFile(allow, url, known) : openHttp(allow, url, signal, known);
}

export async function openSource(
  allow: AllowList,
  url: URL,
  signal: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Download> {
  const download = await openChanged(allow, url, signal, headers);
  if (download) return download;
  throw new CommandFailure("failed", `${printableUrl(url)} answered HTTP 304 unasked. Check that server.`);
}

async function openFile(allow: AllowList, url: URL, known: Validators): Promise<Download | undefined> {
  const path = await allow.imageFile(url);
  // Without O_NONBLOCK, opening a named pipe would never return.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error) => {
    throw new CommandFailure(
      "failed",
      `The bridge cannot read ${path} (${errorCode(error)}). Check its permissions.`,
    );
  });
  const stats = await file.stat();
  const version = `${stats.ino}-${stats.size}-${stats.ctimeMs}`;
  if (stats.isFile() && known["if-none-match"] !== version) {
    return { body: file.createReadStream(), bytes: stats.size, validators: { "if-none-match": version } };
  }
  await file.close();
  if (!stats.isFile()) throw new CommandFailure("refused", `${path} is not a regular file. Check the URL.`);
  return undefined;
}

async function openHttp(allow: AllowList, url: URL, signal: AbortSignal, known: Validators) {
  const response = await httpRequest({
    url,
    permit: (hop) => allow.imageAddresses(hop),
    headers: { ...known, "accept-encoding": "identity" },
    signal,
  });
  const { status, headers, body } = response;
  if (status === 200) {
    const validators: Validators = {};
    if (headers.etag) validators["if-none-match"] = headers.etag;
    else if (headers["last-modified"]) validators["if-modified-since"] = headers["last-modified"];
    return { body, bytes: Number(headers["content-length"]) || undefined, validators };
  }
  response.discard();
  if (status === 304) return undefined;
  const answered = `${printableUrl(response.url)} answered HTTP ${status}.`;
  if (status === 401 || status === 403) {
    throw new CommandFailure("denied", `${answered} Check the credentials or the signature in the URL.`);
  }
  if (status >= 500 || status === 429)
    throw new CommandFailure("unreachable", `${answered} Check that server.`);
  throw new CommandFailure("failed", `${answered} Check the URL.`);
}

/** For small things, which stay in memory. */
export async function readSource(allow: AllowList, url: URL, limit: number, signal: AbortSignal) {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of (await openSource(allow, url, signal)).body) {
    size += part.length;
    if (size > limit) {
      throw new CommandFailure(
        "refused",
        `${printableUrl(url)} has more than ${limit} bytes. Check the URL.`,
      );
    }
    parts.push(part);
  }
  return Buffer.concat(parts);
}

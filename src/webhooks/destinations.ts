/** Where webhooks may send to. An admin's list is all that keeps a project from reaching inside services. */
import * as v from "valibot";

function parse(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.hash
    ? url
    : undefined;
}

const httpUrl = (isRight: (url: URL) => boolean, message: string) =>
  v.pipe(
    v.string(),
    v.maxLength(2000, "expected at most 2000 characters"),
    v.check((text) => {
      const url = parse(text);
      return url !== undefined && isRight(url);
    }, message),
  );

/** Some parsers escape the star. */
const hostOf = (url: URL) => url.hostname.replaceAll("%2A", "*");

export const destination = httpUrl(
  (url) => !url.search && /^(\*\.)?[^*]+$/.test(hostOf(url)),
  "expected a URL such as https://hooks.example.com/path or https://*.example.com, with no credentials or query",
);

export const targetUrl = v.pipe(
  httpUrl(
    (url) => !hostOf(url).includes("*"),
    "expected an http or https URL, with no credentials and no fragment",
  ),
  v.transform((text) => new URL(text).href),
);

/** Spellings of `/` and `..` that a URL keeps, but that some servers resolve. */
const HIDDEN_STEP = /%2f|%5c|%25|\/(\.|%2e){2}(;|%3b)/i;

function covers(allowed: URL, url: URL): boolean {
  const host = hostOf(allowed);
  const folder = allowed.pathname.replace(/\/$/, "");
  return (
    allowed.protocol === url.protocol &&
    allowed.port === url.port &&
    (host.startsWith("*.") ? url.hostname.endsWith(host.slice(1)) : url.hostname === host) &&
    `${url.pathname}/`.startsWith(`${folder}/`) &&
    !(folder && HIDDEN_STEP.test(url.pathname.slice(folder.length)))
  );
}

/** Why one of the URLs may not be reached, if so. It names no path or query, which may be a secret. */
export function refusalOf(destinations: string[], urls: string[]): string | undefined {
  const refused = urls
    .map((text) => new URL(text))
    .find((url) => !destinations.some((allowed) => covers(new URL(allowed), url)));
  return (
    refused &&
    `The URL at ${refused.origin} is not an allowed destination. An admin can add it to the setting webhook_destinations.`
  );
}

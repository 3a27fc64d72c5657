/** A URL for a message or a log: without its credentials and query, which may be secret. */
export function printableUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname.startsWith("/") ? url.pathname : ""}`;
}

/** The Worker's static assets in a local start. Miniflare's own would put a router in front of the API. */
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** A parsed URL's path has no `..` left, and it is not decoded, so it cannot leave the folder. */
export async function readAsset(folder: string, url: string) {
  const { pathname } = new URL(url);
  const type = TYPES[extname(pathname)];
  const content = type && (await readFile(join(folder, pathname)).catch(() => undefined));
  return content ? { content, type } : undefined;
}

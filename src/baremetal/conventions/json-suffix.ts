/** Before 1.91, a path may end in `.json`, which means nothing unless it is part of a name. */
import { negotiate } from "./versions.ts";

const SUFFIX = /(?<=^(?:\/baremetal)?\/v1(?:\/.+)?)\.json\/*$/;
const KEPT_SINCE = 91;

function versionOf(request: Request): number {
  try {
    return negotiate(request, new Map());
  } catch {
    return KEPT_SINCE;
  }
}

/** The URL to try before the one that was asked. */
export function withoutJsonSuffix(request: Request): URL | undefined {
  if (!request.url.includes(".json")) return undefined;
  const url = new URL(request.url);
  if (!SUFFIX.test(url.pathname) || versionOf(request) >= KEPT_SINCE) return undefined;
  url.pathname = url.pathname.replace(SUFFIX, "");
  return url;
}

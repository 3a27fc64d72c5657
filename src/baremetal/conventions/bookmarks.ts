/** A `bookmark` link leaves out `/v1`, and upstream answers such a path as if it were there. */
import type { Route } from "../../http/route.ts";

/** Makes a function that gives a bookmark's full URL, and undefined for any other. */
export function bookmarkResolver(routes: Route[]): (url: string) => URL | undefined {
  const collections = new Set(routes.map((route) => route.path.split("/")[2]));
  const bookmark = new RegExp(`^\\w+://[^/]+(/baremetal)?(?=/(${[...collections].join("|")})([/?.]|$))`);
  return (url) => (bookmark.test(url) ? new URL(url.replace(bookmark, "$&/v1")) : undefined);
}

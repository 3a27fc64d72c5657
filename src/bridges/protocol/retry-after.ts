/** How a server that is past a limit tells its clients, bridges among them, when to come back. */

/** On a refusal of a request that did nothing, and so can be sent again whatever its method. */
export const NO_EFFECT_HEADER = "X-Rackwire-No-Effect";

/** The header holds either seconds or a date. Anything else is 0. */
export function retryAfterMs(header: string | null | undefined, longestMs = 60_000): number {
  const text = header ?? "";
  const asked = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now() || 0;
  return Math.min(Math.max(asked, 0), longestMs);
}

const SHED_ATTEMPTS = 6;

/** How long to wait before the same request goes again. Undefined if it should not. */
export function waitAfterShedding(headers: Pick<Headers, "get">, attempt: number): number | undefined {
  if (!headers.get(NO_EFFECT_HEADER) || attempt >= SHED_ATTEMPTS) return undefined;
  // Those who were turned away together must not return together.
  return retryAfterMs(headers.get("Retry-After")) * (1 + Math.random() / 2);
}

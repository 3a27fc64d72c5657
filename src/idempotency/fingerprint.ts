import type { Call } from "../http/route.ts";
import { toHex } from "../secrets/bytes.ts";
import { hmacKeys } from "../secrets/sealing.ts";

/**
 * With other rights the first answer may not be the caller's to see, yet the work must not be done again.
 * Keystone lists a token's roles in no fixed order.
 */
function rightsOf({ restricted, credentials }: Call["caller"]): unknown[] {
  return [restricted, credentials === "unrestricted" ? null : [credentials.roles].flat().sort()];
}

/** Tells one request from another. A body may hold a password, so it is keyed: one for each key that is set. */
export async function fingerprintsOf(
  { env, request, url, base, version, caller }: Call,
  body: string,
): Promise<string[]> {
  const path = url.href.slice(base.length);
  const bytes = new TextEncoder().encode(
    `${JSON.stringify([request.method, path, version, rightsOf(caller)])}${body}`,
  );
  const sign = async (key: CryptoKey) => toHex(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes)));
  return Promise.all((await hmacKeys(env, "idempotency")).map(sign));
}

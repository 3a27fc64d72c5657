import type { Call } from "../http/route.ts";
import { toHex } from "../secrets/bytes.ts";
import { hmacKeys } from "../secrets/sealing.ts";

/** Tells one request from another. A body may hold a password, so it is keyed: one for each key that is set. */
export async function fingerprintsOf(
  { env, request, url, base, version }: Call,
  body: string,
): Promise<string[]> {
  const path = url.href.slice(base.length);
  const bytes = new TextEncoder().encode(`${JSON.stringify([request.method, path, version])}${body}`);
  const sign = async (key: CryptoKey) => toHex(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes)));
  return Promise.all((await hmacKeys(env, "idempotency")).map(sign));
}

/** How fast one sender may call. The counts are in the isolate's memory, so they cost no round trip. */
import type { OpenCall } from "../http/route.ts";
import type { Caller } from "../identity/authenticate.ts";
import { sourceOf } from "../identity/interface.ts";
import { Allowances } from "./allowances.ts";
import { limitsInForce } from "./limits-in-force.ts";
import { shed } from "./refusal.ts";

const credentials = new Allowances();
const ramdiskSources = new Allowances();

/** A user's tokens share one allowance, or a new token would bring a new one. */
export function limitCredential(call: OpenCall, { userId, credentialId }: Caller): void {
  const rate = limitsInForce(call).rate_per_credential;
  if (credentials.take(credentialId ?? userId, rate, Date.now())) return;
  throw shed(429, `This credential is past its limit of ${rate} requests a second (rate_per_credential).`);
}

export function limitRamdisk(call: OpenCall, status: 429 | 503): void {
  const rate = limitsInForce(call).rate_per_ramdisk_source;
  if (ramdiskSources.take(sourceOf(call.address), rate, Date.now())) return;
  throw shed(status, `This address is past its limit of ${rate} calls a second (rate_per_ramdisk_source).`);
}

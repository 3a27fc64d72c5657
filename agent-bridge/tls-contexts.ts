/** Making a TLS context costs as much as the handshake that uses it, and power sync makes thousands a minute. */
import { createSecureContext, type SecureContext } from "node:tls";

/** Where every BMC has a CA of its own, keeping them all would cost more memory than the time is worth. */
const MOST_KEPT = 64;

/** Only a memo: a context depends on nothing but its key. The least recently used is first. */
const contexts = new Map<string | undefined, SecureContext>();

/** Trusts this PEM alone, or without one the system's store. */
export function contextTrusting(ca: string | undefined): SecureContext {
  const context = contexts.get(ca) ?? createSecureContext({ ca });
  contexts.delete(ca);
  contexts.set(ca, context);
  if (contexts.size > MOST_KEPT) contexts.delete(contexts.keys().next().value);
  return context;
}

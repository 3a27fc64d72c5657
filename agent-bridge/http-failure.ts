/** Turns a socket's or TLS's error into words for the operator. */
import { CommandFailure } from "./handler.ts";

const UNREACHABLE: Record<string, string> = {
  ECONNREFUSED: "refused the connection",
  ECONNRESET: "cut the connection",
  EPIPE: "cut the connection",
  ETIMEDOUT: "did not answer in time",
  EHOSTUNREACH: "cannot be reached",
  ENETUNREACH: "cannot be reached",
  EADDRNOTAVAIL: "cannot be reached",
  ENOTFOUND: "has a name that does not resolve",
  EAI_AGAIN: "has a name that does not resolve",
};

/** A request that got no usable answer. */
export class HttpFailure extends CommandFailure {
  /** Node's or OpenSSL's name for the cause. */
  readonly code: string;

  constructor(origin: string, code: string, caSetting = "which CA the bridge trusts for it") {
    super(code in UNREACHABLE ? "unreachable" : "failed", `${origin} ${explain(code, caSetting)}.`);
    this.code = code;
  }
}

function explain(code: string, caSetting: string): string {
  if (code in UNREACHABLE) {
    return `${UNREACHABLE[code]}. Check the address and port, that it is up, and the route from the bridge`;
  }
  if (/CERT|UNABLE_TO_|INVALID_CA|INVALID_PURPOSE/.test(code)) {
    return `has a TLS certificate that cannot be verified (${code}). Check the certificate, and ${caSetting}`;
  }
  if (/EPROTO|SSL|TLS/.test(code)) {
    return `failed the TLS handshake (${code}). Check that this port speaks HTTPS, with TLS 1.2 or later`;
  }
  return `could not complete an HTTP exchange (${code}). Check the scheme, address and port`;
}

import { fromBase64 } from "../secrets/bytes.ts";

export interface BasicPair {
  name: string;
  password: string;
}

/** Python's requests sends Latin-1 where other clients send UTF-8. */
function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  }
}

/** Undefined unless the `Authorization` header is well-formed HTTP Basic. */
export function parseBasic(header: string): BasicPair | undefined {
  const encoded = /^Basic +([A-Za-z0-9+/]+)={0,2}$/i.exec(header)?.[1];
  if (!encoded || encoded.length % 4 === 1) return undefined;
  const [, name, password] = /^([^:]*):(.*)$/s.exec(decode(fromBase64(encoded))) ?? [];
  return name === undefined || password === undefined ? undefined : { name, password };
}

/**
 * Encryption at rest, with AES-256-GCM under the Worker secret `RACKWIRE_SECRET_KEYS`.
 *
 * A sealed value is the key's id (6 bytes), a nonce (12) and the ciphertext. It is bound to its `owner`,
 * so that one row's secret cannot be copied into another row and opened there.
 */
import type { Env } from "../env.ts";
import { ApiError } from "../errors.ts";
import { fromBase64, toBase64 } from "./bytes.ts";

const ID_BYTES = 6;
const NONCE_BYTES = 12;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

type Keys = Pick<Env, "RACKWIRE_SECRET_KEYS">;

const misconfigured = (problem: string) =>
  new ApiError(
    503,
    `${problem} Check the Worker secret RACKWIRE_SECRET_KEYS (\`openssl rand -base64 32\` makes a key).`,
  );

function keyBytes(text: string): Uint8Array {
  if (!/^[A-Za-z0-9+/]{43}=$/.test(text)) throw misconfigured("No valid encryption key is set.");
  return fromBase64(text);
}

async function importKey(text: string): Promise<{ id: Uint8Array; key: CryptoKey }> {
  const bytes = keyBytes(text);
  return {
    id: new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, ID_BYTES),
    key: await crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]),
  };
}

const keyTexts = (env: Keys): string[] =>
  (env.RACKWIRE_SECRET_KEYS ?? "").split(",").map((text) => text.trim());

/** An HMAC key for one purpose from each key that is set, in their order. */
export function hmacKeys(env: Keys, purpose: string): Promise<[CryptoKey, ...CryptoKey[]]> {
  const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encoder.encode(purpose) };
  const hmac = { name: "HMAC", hash: "SHA-256", length: 256 };
  const derive = async (text: string) => {
    const root = await crypto.subtle.importKey("raw", keyBytes(text), "HKDF", false, ["deriveKey"]);
    return crypto.subtle.deriveKey(hkdf, root, hmac, false, ["sign", "verify"]);
  };
  const [first = "", ...rest] = keyTexts(env);
  return Promise.all([derive(first), ...rest.map(derive)]);
}

/** In base64, a sealed value begins with its key's id, and with its nonce that makes it unique. */
export const ID_CHARACTERS = (ID_BYTES / 3) * 4;
export const HEAD_CHARACTERS = ((ID_BYTES + NONCE_BYTES) / 3) * 4;

export const keyIdOf = (sealed: Uint8Array): string => toBase64(sealed.subarray(0, ID_BYTES));

/** The ids of the keys that are set. The first is that of the key which seals. */
export async function keyIds(env: Keys): Promise<string[]> {
  const keys = await Promise.all(keyTexts(env).map(importKey));
  return [...new Set(keys.map(({ id }) => toBase64(id)))];
}

export async function sealBytes(env: Keys, owner: string, plain: string): Promise<Uint8Array> {
  const { id, key } = await importKey(keyTexts(env)[0] ?? "");
  const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const algorithm = { name: "AES-GCM", iv, additionalData: encoder.encode(owner) };
  const cipher = new Uint8Array(await crypto.subtle.encrypt(algorithm, key, encoder.encode(plain)));
  const sealed = new Uint8Array(ID_BYTES + NONCE_BYTES + cipher.length);
  sealed.set(id);
  sealed.set(iv, ID_BYTES);
  sealed.set(cipher, ID_BYTES + NONCE_BYTES);
  return sealed;
}

export async function openBytes(env: Keys, owner: string, sealed: Uint8Array): Promise<string> {
  const keys = await Promise.all(keyTexts(env).map(importKey));
  const found = keys.find(({ id }) => id.every((byte, index) => byte === sealed[index]));
  if (!found) throw misconfigured("A stored secret was encrypted with a key that is no longer set.");
  const iv = sealed.subarray(ID_BYTES, ID_BYTES + NONCE_BYTES);
  const algorithm = { name: "AES-GCM", iv, additionalData: encoder.encode(owner) };
  return decoder.decode(
    await crypto.subtle.decrypt(algorithm, found.key, sealed.subarray(ID_BYTES + NONCE_BYTES)),
  );
}

export const seal = async (env: Keys, owner: string, plain: string): Promise<string> =>
  toBase64(await sealBytes(env, owner, plain));

export const open = (env: Keys, owner: string, sealed: string): Promise<string> =>
  openBytes(env, owner, fromBase64(sealed));

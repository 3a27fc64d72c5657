/** Passwords and application credentials' secrets are stored as `pbkdf2-sha512$<rounds>$<salt>$<digest>`. */
import { PlatformLimit } from "../../limits.ts";
import { randomToken, sameSecret, sha256, toHex } from "../../secrets/bytes.ts";

const SCHEME = "pbkdf2-sha512";
/** As many as the platform allows. */
const ROUNDS = PlatformLimit.pbkdf2Rounds;
const PROOF_LIFETIME_MS = 300_000;
const MOST_PROOFS = 1000;
const encoder = new TextEncoder();

async function hashWith(password: string, rounds: number, salt: string): Promise<string> {
  const key = await crypto.subtle.importKey("raw", encoder.encode(password), "PBKDF2", false, ["deriveBits"]);
  const algorithm = { name: "PBKDF2", hash: "SHA-512", iterations: rounds, salt: encoder.encode(salt) };
  const digest = new Uint8Array(await crypto.subtle.deriveBits(algorithm, key, 256));
  return [SCHEME, rounds, salt, toHex(digest)].join("$");
}

export const hashPassword = (password: string): Promise<string> => hashWith(password, ROUNDS, randomToken());

/** With no hash it does the same work, so that the time taken does not tell which users exist. */
export async function matchesHash(password: string, hash: string | null | undefined): Promise<boolean> {
  const [, rounds = ROUNDS, salt = SCHEME] = hash?.split("$") ?? [];
  return sameSecret(await hashWith(password, Number(rounds), salt), hash ?? "");
}

/** Matches that this isolate has seen, and until when. A new password has a new hash, so none can go stale. */
const proofs = new Map<string, number>();

/** `matchesHash`, for clients that send their password with every request. */
export async function matchesHashAgain(password: string, hash: string | null | undefined): Promise<boolean> {
  const proof = await sha256(`${hash} ${password}`);
  if ((proofs.get(proof) ?? 0) > Date.now()) return true;
  if (!(await matchesHash(password, hash))) return false;
  if (proofs.size >= MOST_PROOFS) proofs.clear();
  proofs.set(proof, Date.now() + PROOF_LIFETIME_MS);
  return true;
}

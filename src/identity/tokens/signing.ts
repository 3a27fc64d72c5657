/** Tokens are JWTs, signed with HMAC under keys that derive from `RACKWIRE_SECRET_KEYS`. */
import { errors, jwtVerify, SignJWT } from "jose";
import * as v from "valibot";
import type { Context } from "../../context.ts";
import type { Env } from "../../env.ts";
import { hmacKeys } from "../../secrets/sealing.ts";
import { type Claims, claimsSchema } from "./claims.ts";
import { currentRevocations, isRevoked } from "./revocation.ts";

const ALGORITHM = "HS256";
const PURPOSE = "rackwire token signing";
/** Base64 has spare bits in its last character. They must be zero, or an altered token would still verify. */
const SHAPE = /^[\w-]+\.[\w-]+\.[\w-]{42}[AEIMQUYcgkosw048]$/;

export async function signToken({ env }: Context, claims: Claims): Promise<string> {
  const [key] = await hmacKeys(env, PURPOSE);
  return new SignJWT(claims).setProtectedHeader({ alg: ALGORITHM }).sign(key);
}

async function signedClaims(env: Env, token: string): Promise<Claims | undefined> {
  if (!SHAPE.test(token)) return undefined;
  for (const key of await hmacKeys(env, PURPOSE)) {
    const verified = await jwtVerify(token, key, { algorithms: [ALGORITHM] }).catch((error: unknown) => {
      if (!(error instanceof errors.JOSEError)) throw error;
    });
    const claims = v.safeParse(claimsSchema, verified?.payload);
    if (claims.success) return claims.output;
  }
  return undefined;
}

const MOST_REMEMBERED = 1000;
/** Tokens whose signatures were good under these keys. Checking one takes as long as the rest of a short request. */
const remembered = new Map<string, { keys: string | undefined; claims: Claims }>();

/** The claims of a token that is ours, and neither expired nor revoked. */
export async function verifyToken({ env, db }: Context, token: string): Promise<Claims | undefined> {
  const keys = env.RACKWIRE_SECRET_KEYS;
  const known = remembered.get(token);
  const claims = known && known.keys === keys ? known.claims : await signedClaims(env, token);
  if (!claims || claims.exp * 1000 <= Date.now()) return undefined;
  if (!known && remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(token, { keys, claims });
  return isRevoked(claims, await currentRevocations.get(db)) ? undefined : claims;
}

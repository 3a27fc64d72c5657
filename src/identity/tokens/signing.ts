/** Tokens are JWTs, signed with HMAC under keys that derive from `RACKWIRE_SECRET_KEYS`. */
import { errors, jwtVerify, SignJWT } from "jose";
import * as v from "valibot";
import type { Context } from "../../context.ts";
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

/** The claims of a token that is ours, and neither expired nor revoked. */
export async function verifyToken({ env, db }: Context, token: string): Promise<Claims | undefined> {
  if (!SHAPE.test(token)) return undefined;
  for (const key of await hmacKeys(env, PURPOSE)) {
    const verified = await jwtVerify(token, key, { algorithms: [ALGORITHM] }).catch((error: unknown) => {
      if (!(error instanceof errors.JOSEError)) throw error;
    });
    const claims = v.safeParse(claimsSchema, verified?.payload);
    if (!claims.success) continue;
    return isRevoked(claims.output, await currentRevocations.get(db)) ? undefined : claims.output;
  }
  return undefined;
}

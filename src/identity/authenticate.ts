/** Finds out who is calling. This is all that the other APIs know of identity. */
import type { Context } from "../context.ts";
import { sameSecret } from "../secrets/bytes.ts";
import { type BasicPair, parseBasic } from "./basic-header.ts";
import { type Caller, unauthorized } from "./caller.ts";
import { htpasswdCaller } from "./htpasswd/check.ts";
import { outsideCaller, outsideKeystone } from "./outside/caller.ts";
import { basicCaller, checkEmbeddedUser } from "./sign-in/basic.ts";
import { callerWith } from "./tokens/claims.ts";
import { verifyToken } from "./tokens/signing.ts";

export { withChallenge } from "./outside/caller.ts";
export type { BasicPair, Caller };

export const needsScope = () =>
  unauthorized(
    "This API needs a scope. Sign in to a project or the system, or give the user a default project.",
  );

const operator: Caller = { userId: "admin", projectId: null, credentials: "unrestricted" };

async function tokenCaller(context: Context, token: string): Promise<Caller> {
  const keystone = outsideKeystone(context.env);
  if (keystone) return outsideCaller(keystone, token);
  const claims = await verifyToken(context, token);
  if (!claims) throw unauthorized("The token is expired, revoked or not valid.");
  return callerWith(claims);
}

/** Undefined if the name or the password is wrong. `basicCaller` throttles and records these attempts. */
async function checkPair(context: Context, pair: BasicPair): Promise<Caller | undefined> {
  const imported = await htpasswdCaller(context, pair);
  return imported ?? (outsideKeystone(context.env) ? undefined : checkEmbeddedUser(context, pair));
}

/** A browser cannot set a WebSocket's headers, but it can offer the subprotocol `rackwire.token.<token>`. */
const offeredToken = ({ headers }: Request) =>
  /(?:^|[\s,])rackwire\.token\.([^\s,]+)/.exec(headers.get("Sec-WebSocket-Protocol") ?? "")?.[1];

/** `ownUser` checks a pair against the users that only one API has. */
export async function authenticate(
  context: Context,
  request: Request,
  address: string | null,
  ownUser?: typeof checkPair,
): Promise<Caller> {
  const { env } = context;
  if (env.RACKWIRE_AUTH === "noauth") return operator;
  const token = request.headers.get("X-Auth-Token") ?? offeredToken(request);
  if (token) return tokenCaller(context, token);
  const header = request.headers.get("Authorization") ?? "";
  const pair = parseBasic(header);
  const check: typeof checkPair = async (...given) => (await ownUser?.(...given)) ?? checkPair(...given);
  if (pair) return basicCaller(context, pair, address, check);
  if (env.RACKWIRE_LOCAL_TOKEN && (await sameSecret(header, `Bearer ${env.RACKWIRE_LOCAL_TOKEN}`)))
    return operator;
  throw unauthorized(header ? "The Authorization header is not valid HTTP Basic." : "Authorization required");
}

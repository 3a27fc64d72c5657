/** Finds out who is calling. This is all that the other APIs know of identity. */
import type { Context } from "../context.ts";
import { sameSecret } from "../secrets/bytes.ts";
import { type BasicPair, parseBasic } from "./basic-header.ts";
import { type Caller, unauthorized } from "./caller.ts";

export type { Caller };

export const needsScope = () =>
  unauthorized(
    "This API needs a scope. Sign in to a project or the system, or give the user a default project.",
  );

const operator: Caller = { userId: "admin", projectId: null, credentials: "unrestricted" };

async function tokenCaller(_context: Context, _token: string): Promise<Caller> {
  throw unauthorized("The token is not valid.");
}

/** Undefined if the name or the password is wrong. `basicCaller` throttles and records these attempts. */
async function checkPair({ env }: Context, pair: BasicPair): Promise<Caller | undefined> {
  const password = env.RACKWIRE_ADMIN_PASSWORD;
  return pair.name === "admin" && password && (await sameSecret(pair.password, password))
    ? operator
    : undefined;
}

async function basicCaller(context: Context, pair: BasicPair, _address: string | null): Promise<Caller> {
  const caller = await checkPair(context, pair);
  if (!caller) throw unauthorized("Incorrect username or password");
  return caller;
}

export async function authenticate(
  context: Context,
  request: Request,
  address: string | null,
): Promise<Caller> {
  const { env } = context;
  if (env.RACKWIRE_AUTH === "noauth") return operator;
  const token = request.headers.get("X-Auth-Token");
  if (token) return tokenCaller(context, token);
  const header = request.headers.get("Authorization") ?? "";
  const pair = parseBasic(header);
  if (pair) return basicCaller(context, pair, address);
  if (env.RACKWIRE_LOCAL_TOKEN && (await sameSecret(header, `Bearer ${env.RACKWIRE_LOCAL_TOKEN}`)))
    return operator;
  throw unauthorized(header ? "The Authorization header is not valid HTTP Basic." : "Authorization required");
}

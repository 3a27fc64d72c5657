/** Finds out who is calling. This is all that the other APIs know of identity. */
import type { Context } from "../context.ts";
import { ApiError } from "../errors.ts";
import type { Credentials } from "../policy/evaluate.ts";
import { fromBase64, sameSecret } from "../secrets/bytes.ts";

export interface Caller {
  userId: string;
  /** Null unless the caller acts within one project. */
  projectId: string | null;
  credentials: Credentials | "unrestricted";
}

const admin: Caller = { userId: "admin", projectId: null, credentials: "unrestricted" };

function basicPair(header: string): string | undefined {
  const encoded = /^Basic +([A-Za-z0-9+/]+={0,2})$/i.exec(header)?.[1];
  try {
    return encoded && new TextDecoder().decode(fromBase64(encoded));
  } catch {
    return undefined;
  }
}

export async function authenticate({ env }: Context, request: Request): Promise<Caller> {
  if (env.RACKWIRE_AUTH === "noauth") return admin;
  const header = request.headers.get("Authorization") ?? "";
  const pair = basicPair(header);
  const password = env.RACKWIRE_ADMIN_PASSWORD;
  if (pair && password && (await sameSecret(pair, `admin:${password}`))) return admin;
  if (env.RACKWIRE_LOCAL_TOKEN && (await sameSecret(header, `Bearer ${env.RACKWIRE_LOCAL_TOKEN}`)))
    return admin;
  throw new ApiError(401, header ? "Incorrect username or password" : "Authorization required", {
    "WWW-Authenticate": 'Basic realm="Rackwire"',
  });
}

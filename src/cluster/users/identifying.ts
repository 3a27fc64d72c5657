/** Who is calling this API: a user of the users file, or anyone whom the other APIs know. */
import type { Context } from "../../context.ts";
import { ApiError } from "../../errors.ts";
import type { GuardedRoute, OpenCall } from "../../http/route.ts";
import { authenticate, type BasicPair, type Caller } from "../../identity/authenticate.ts";
import { sameSecret } from "../../secrets/bytes.ts";
import { open } from "../../secrets/sealing.ts";
import { currentSettings } from "../../settings/store.ts";
import { currentRapiUsers, SEALED_LABEL } from "./store.ts";

const REALM = "Ganeti Remote API";

export async function ha1({ name, password }: BasicPair): Promise<string> {
  const digest = await crypto.subtle.digest("MD5", new TextEncoder().encode(`${name}:${REALM}:${password}`));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** It has no role and no scope, so no rule of another API admits it. */
const callerWith = (userId: string, rights: string[]): Caller => ({
  userId,
  projectId: null,
  credentials: { user_id: userId, rapi: rights },
});

async function fileUser({ db, env }: Context, pair: BasicPair): Promise<Caller | undefined> {
  const user = (await currentRapiUsers.get(db)).find(({ name }) => name === pair.name);
  if (!user) return undefined;
  const expected = await open(env, `${user.name}/${SEALED_LABEL}`, user.sealed);
  if (!(await sameSecret(await ha1(pair), expected))) return undefined;
  return callerWith(`rapi:${user.name}`, ["list", ...user.options]);
}

export async function identify(call: OpenCall, route: GuardedRoute): Promise<Caller> {
  const { headers } = call.request;
  const isAnonymous = !headers.has("Authorization") && !headers.has("X-Auth-Token");
  if (
    isAnonymous &&
    route.policy === "cluster:list" &&
    (await currentSettings.get(call.db)).cluster_open_reads
  )
    return callerWith("anonymous", ["list"]);
  return authenticate(call, call.request, call.address, fileUser).catch((error) => {
    if (!(error instanceof ApiError) || error.status !== 401) throw error;
    throw new ApiError(401, "Unauthorized", { "WWW-Authenticate": `Basic realm="${REALM}"` });
  });
}

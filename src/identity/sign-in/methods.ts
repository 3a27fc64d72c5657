/** The three ways to get a token. */
import { and, eq, inArray, sql } from "drizzle-orm";
import { ApiError, invalid, notFound } from "../../errors.ts";
import type { OpenCall } from "../../http/route.ts";
import { applicationCredentials } from "../application-credentials/store.ts";
import { requireFirstAdmin } from "../bootstrap.ts";
import { unauthorized } from "../caller.ts";
import { newId } from "../conventions/definition.ts";
import { isReferenced, type Reference, users } from "../directory/store.ts";
import { type Claims, callerWith, TOKEN_LIFETIME_SECONDS } from "../tokens/claims.ts";
import {
  type Account,
  defaultGrant,
  type Grant,
  grantIn,
  readAccount,
  rightsOf,
  unscopedGrant,
} from "../tokens/grant.ts";
import { isRevoked } from "../tokens/revocation.ts";
import { verifyToken } from "../tokens/signing.ts";
import { allRevocations } from "../tokens/store.ts";
import { recordRefusal, recordSignIn } from "./audit.ts";
import { matchesHash } from "./passwords.ts";
import type { SignInRequest } from "./request-schema.ts";
import { throttled } from "./throttle.ts";

/** A token names all those that it was made from, so that revoking any of them reaches it. */
const LONGEST_CHAIN = 16;

type Identity = Required<SignInRequest["identity"]>;
type Scope = SignInRequest["scope"];

interface Proven {
  account: Account;
  /** Undefined if the user has no role in the scope. */
  grant: Grant | undefined;
  /** The token cannot outlive what it was made from. In seconds. */
  notAfter?: number | undefined;
  parent?: Claims;
  credential?: Claims["credential"];
}

async function scoped(call: OpenCall, account: Account, scope: Scope): Promise<Proven> {
  if (scope === "unscoped") return { account, grant: unscopedGrant(account) };
  return { account, grant: await (scope ? grantIn(call, account, scope) : defaultGrant(call, account)) };
}

export async function provePassword(
  call: OpenCall,
  given: Reference & { password: string },
): Promise<Account> {
  const user = isReferenced(users, given);
  const account = "id" in given ? given.id : given.name;
  const attempt = { method: "password", address: call.address, user, account, presented: given };
  const { proof } = await throttled(call, attempt, async () => {
    await requireFirstAdmin(call);
    const [found] = await readAccount(call, user);
    return (await matchesHash(given.password, found?.user.password_hash)) ? found : undefined;
  });
  return proof;
}

async function byToken(call: OpenCall, token: string, scope: Scope): Promise<Proven> {
  const noSuchToken = () => notFound("The token is expired, revoked or not valid.");
  const parent = await verifyToken(call, token);
  if (!parent) throw noSuchToken();
  if (parent.credential) throw new ApiError(403, "An application credential's token cannot make another.");
  if (parent.chain.length >= LONGEST_CHAIN) {
    throw new ApiError(403, "This token ends too long a line of tokens made from tokens. Sign in anew.");
  }
  // Not the cached list: the new token will count everything up to this snapshot as seen.
  const [account, revocations] = await readAccount(call, eq(users.table.uuid, parent.sub), allRevocations());
  if (!account || isRevoked(parent, revocations)) throw noSuchToken();
  return { ...(await scoped(call, account, scope)), parent, notAfter: parent.exp };
}

async function byCredential(call: OpenCall, given: NonNullable<Identity["application_credential"]>) {
  const { table } = applicationCredentials;
  const where =
    "id" in given
      ? eq(table.uuid, given.id)
      : and(
          eq(table.name, given.name),
          eq(table.user_id, sql`(select uuid from ${users.table} where ${isReferenced(users, given.user)})`),
        );
  const user = inArray(users.table.uuid, sql`(select user_id from ${table} where ${where})`);
  const name = "id" in given ? given.id : `credential ${given.name}`;
  const attempt = {
    method: "application_credential",
    address: call.address,
    user,
    account: name,
    presented: given,
  };
  const { proof } = await throttled(call, attempt, async () => {
    const [account, credential] = await readAccount(call, user, applicationCredentials.one(where));
    const matches = await matchesHash(given.secret, credential?.secret_hash);
    const expired = (credential?.expires_at ?? Infinity) <= Date.now();
    return matches && account && credential && !expired ? { account, credential } : undefined;
  });

  const { account, credential } = proof;
  const scope = credential.project_id
    ? { project: { id: credential.project_id } }
    : ({ system: true } as const);
  return {
    account,
    grant: await grantIn(call, account, scope, (role) => credential.roles.some(({ id }) => id === role.uuid)),
    notAfter: credential.expires_at === null ? undefined : Math.floor(credential.expires_at / 1000),
    credential: { id: credential.uuid, name: credential.name, restricted: !credential.unrestricted },
  };
}

async function prove(call: OpenCall, method: string, { identity, scope }: SignInRequest): Promise<Proven> {
  const section = <Value>(value: Value | undefined): Value => {
    if (value === undefined) throw invalid(`Missing mandatory parameter: auth.identity.${method}`);
    return value;
  };
  switch (method) {
    case "password":
      return scoped(call, await provePassword(call, section(identity.password).user), scope);
    case "token":
      return byToken(call, section(identity.token).id, scope);
    case "application_credential":
      if (scope) throw unauthorized("An application credential has its own scope, and cannot ask for one.");
      return byCredential(call, section(identity.application_credential));
    default:
      throw unauthorized(
        "Sign in with exactly one of these methods: password, token, application_credential.",
      );
  }
}

export async function signIn(
  call: OpenCall,
  request: SignInRequest,
): Promise<{ claims: Claims; grant: Grant }> {
  // Taken before anything is read, so that a revocation is never pruned while a token that it voids lives.
  const now = Math.floor(Date.now() / 1000);
  const method = [...new Set(request.identity.methods)].join("+");
  const { account, grant, parent, credential, notAfter = Infinity } = await prove(call, method, request);
  const attempt = { method, address: call.address, user: eq(users.table.uuid, account.user.uuid) };
  if (!grant) {
    await recordRefusal(call, attempt, "scope");
    throw unauthorized("The user has no role in that scope, or it is disabled or does not exist.");
  }
  const claims: Claims = {
    ...rightsOf(grant),
    credential,
    methods: [...new Set([method, ...(parent?.methods ?? [])])],
    chain: [newId(), ...(parent?.chain ?? [])],
    seen: account.seen,
    iat: now,
    exp: Math.min(now + TOKEN_LIFETIME_SECONDS, notAfter),
  };
  await recordSignIn(call, attempt, callerWith(claims), {
    user_name: account.user.name,
    scope: claims.scope ? { [claims.scope.kind]: claims.scope.id } : null,
    audit_id: claims.chain[0],
    application_credential_id: credential?.id,
  });
  return { claims, grant };
}

/** HTTP Basic, where every request is a sign-in. */
import { type SQL, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { sha256 } from "../../secrets/bytes.ts";
import type { BasicPair } from "../basic-header.ts";
import { requireFirstAdmin } from "../bootstrap.ts";
import type { Caller } from "../caller.ts";
import { DEFAULT_DOMAIN_ID } from "../conventions/definition.ts";
import { isReferenced, users } from "../directory/store.ts";
import { callerWith } from "../tokens/claims.ts";
import { defaultGrant, grantIn, readAccount, rightsOf } from "../tokens/grant.ts";
import { currentRevocations } from "../tokens/revocation.ts";
import type { Revocations } from "../tokens/store.ts";
import { recordSignIn } from "./audit.ts";
import { matchesHashAgain } from "./passwords.ts";
import { sourceOf } from "./source.ts";
import { throttled } from "./throttle.ts";

/** Any user's id, or else a name in the default domain. The id goes first, since a name can be chosen. */
const isNamed = (name: string): SQL =>
  sql`uuid = coalesce((select uuid from ${users.table} where uuid = ${name}),
    (select uuid from ${users.table} where ${isReferenced(users, { name, domain: { id: DEFAULT_DOMAIN_ID } })}))`;

const ADMISSION_MS = 300_000;
const MOST_ADMITTED = 2000;

/** Callers by the digest of their pair. They are dropped with the revocation list that was read before them. */
const callers = new WeakMap<Revocations, Map<string, Caller>>();
/** By source and name: the password that the throttle last saw succeed, and until when it need not see it again. */
const admitted = new Map<string, { digest: string; until: number }>();

/** The user acts with their system roles if they have any, and otherwise in their default project. */
export async function checkEmbeddedUser(context: Context, pair: BasicPair): Promise<Caller | undefined> {
  const digest = await sha256(`${pair.name}:${pair.password}`);
  const revocations = await currentRevocations.get(context.db);
  const recent = callers.get(revocations) ?? new Map<string, Caller>();
  if (recent.has(digest)) return recent.get(digest);

  await requireFirstAdmin(context);
  const [account] = await readAccount(context, isNamed(pair.name));
  if (!(await matchesHashAgain(pair.password, account?.user.password_hash)) || !account) return undefined;
  const grant = (await grantIn(context, account, { system: true })) ?? (await defaultGrant(context, account));
  const caller = callerWith(rightsOf(grant));
  callers.set(revocations, recent.set(digest, caller));
  return caller;
}

/** Throttles and records the calls to `check`, which runs for every request and so must remember its successes. */
export async function basicCaller(
  context: Context,
  pair: BasicPair,
  address: string | null,
  check: (context: Context, pair: BasicPair) => Promise<Caller | undefined>,
): Promise<Caller> {
  const key = `${sourceOf(address)} ${pair.name}`;
  const digest = await sha256(pair.password);
  const held = admitted.get(key);
  const returning = held?.digest === digest && held.until > Date.now() && (await check(context, pair));
  if (returning) return returning;
  // Otherwise a throttled neighbour could go on guessing against the remembered password.
  admitted.delete(key);

  const attempt = { method: "basic", address, user: isNamed(pair.name), account: pair.name, presented: pair };
  const { proof: caller, first } = await throttled(context, attempt, () => check(context, pair));
  if (first) await recordSignIn(context, attempt, caller, { user_name: pair.name });
  if (admitted.size >= MOST_ADMITTED) admitted.clear();
  admitted.set(key, { digest, until: Date.now() + ADMISSION_MS });
  return caller;
}

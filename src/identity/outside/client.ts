/** The two calls that Rackwire makes to an outside Keystone. Whatever is not the caller's fault is a 503. */
import * as v from "valibot";
import { unavailable } from "../../errors.ts";
import type { Keystone, ServiceAccount } from "./settings.ts";

const TIMEOUT_MS = 5000;

const named = v.object({ id: v.string(), name: v.string() });
const inDomain = v.object({ ...named.entries, domain: named });

const tokenAnswer = v.object({
  token: v.object({
    expires_at: v.pipe(v.string(), v.transform(Date.parse), v.number()),
    user: inDomain,
    project: v.optional(inDomain),
    domain: v.optional(named),
    system: v.optional(v.object({ all: v.boolean() })),
    roles: v.optional(v.array(named), []),
    is_admin_project: v.optional(v.boolean()),
    application_credential: v.optional(v.object({ access_rules: v.nullish(v.array(v.unknown())) })),
  }),
});

export type TokenFacts = v.InferOutput<typeof tokenAnswer>["token"];

/** Tells Keystone's own refusal from that of a proxy, or of some other server at a wrong URL. */
const keystoneError = v.object({ error: v.object({ code: v.number() }) });

type Answer = { refused: number } | { facts: TokenFacts; token: string | null };

export const keystoneFault = ({ url }: Keystone, problem: string) =>
  unavailable(`The token cannot be checked: Keystone at ${url} ${problem}`);

async function call(keystone: Keystone, init: RequestInit): Promise<Answer> {
  // A redirect would take the tokens, or the service account's password, somewhere else.
  const options = { ...init, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
  const lost = (): never => {
    throw keystoneFault(keystone, "does not answer. Check that it is up, and its certificate is trusted.");
  };
  const response = await fetch(`${keystone.url}/auth/tokens?nocatalog`, options).catch(lost);
  const { status } = response;
  const body: unknown = await response
    .json()
    .catch((error) => (error instanceof SyntaxError ? undefined : lost()));
  if ([400, 401, 403, 404].includes(status) && v.is(keystoneError, body)) return { refused: status };
  const parsed = v.safeParse(tokenAnswer, body);
  if (response.ok && parsed.success)
    return { facts: parsed.output.token, token: response.headers.get("X-Subject-Token") };
  if (status >= 500 || status === 429) throw keystoneFault(keystone, `answered ${status}. Check its log.`);
  const what = status >= 300 && status < 400 ? "a redirect, which is not followed" : "no token document";
  throw keystoneFault(keystone, `answered ${status} with ${what}. Check RACKWIRE_KEYSTONE_URL.`);
}

export const validate = (keystone: Keystone, authority: string, subject: string): Promise<Answer> =>
  call(keystone, { headers: { "X-Auth-Token": authority, "X-Subject-Token": subject } });

export function signIn(keystone: Keystone, account: ServiceAccount): Promise<Answer> {
  const user = { name: account.username, domain: { name: account.userDomain }, password: account.password };
  const auth = {
    identity: { methods: ["password"], password: { user } },
    scope: { project: { name: account.project, domain: { name: account.projectDomain } } },
  };
  const headers = { "Content-Type": "application/json" };
  return call(keystone, { method: "POST", headers, body: JSON.stringify({ auth }) });
}

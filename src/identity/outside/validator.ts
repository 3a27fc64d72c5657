/** Asks an outside Keystone about tokens, and remembers its answers for less than the bound on revocation. */
import { LIFETIME_MS } from "../../db/cached.ts";
import { RecentChecks } from "../../secrets/recent.ts";
import { keystoneFault, signIn, type TokenFacts, validate } from "./client.ts";
import type { Keystone, ServiceAccount } from "./settings.ts";

/** Keystone may lock an account that fails too often. */
const SIGN_IN_PAUSE_MS = 30_000;

export class Validator {
  readonly #answers = new RecentChecks<TokenFacts | undefined>(LIFETIME_MS);
  #serviceToken: string | undefined;
  #refusedAt = Number.NEGATIVE_INFINITY;

  /** Undefined if Keystone says that the token is not valid. */
  async check(keystone: Keystone, token: string): Promise<TokenFacts | undefined> {
    if (!/^[\x21-\x7e]{1,4096}$/.test(token)) return undefined;
    const facts = await this.#answers.outcome(token, () => this.#ask(keystone, token));
    return facts && facts.expires_at > Date.now() ? facts : undefined;
  }

  async #ask(keystone: Keystone, token: string): Promise<TokenFacts | undefined> {
    const { account } = keystone;
    const held = account ? this.#serviceToken : token;
    let answer = held === undefined ? undefined : await validate(keystone, held, token);
    // With a service account, 401 is about our own token, which has expired or was revoked.
    if (account && (!answer || ("refused" in answer && answer.refused === 401)))
      answer = await validate(keystone, await this.#signIn(keystone, account), token);
    if (!answer || "facts" in answer) return answer?.facts;
    if (answer.refused !== 403 && !(account && answer.refused === 401)) return undefined;
    throw keystoneFault(
      keystone,
      account
        ? "does not let the service account validate tokens. Give it the role service on its project."
        : "does not let a token validate itself. Set a service account, with RACKWIRE_KEYSTONE_USERNAME.",
    );
  }

  async #signIn(keystone: Keystone, account: ServiceAccount): Promise<string> {
    this.#serviceToken = undefined;
    if (Date.now() - this.#refusedAt >= SIGN_IN_PAUSE_MS) {
      const answer = await signIn(keystone, account);
      if ("token" in answer && answer.token) {
        this.#serviceToken = answer.token;
        return answer.token;
      }
      this.#refusedAt = Date.now();
    }
    throw keystoneFault(
      keystone,
      "refuses Rackwire's service account. Check RACKWIRE_KEYSTONE_USERNAME, _PASSWORD and _PROJECT.",
    );
  }
}

/** Every check of a password or a secret passes through here, to be counted and, if it fails, recorded. */
import { proxyDurable } from "itty-durable/proxy-durable.js";
import type { SignInThrottle } from "../../../durable/sign-in-throttle.ts";
import type { Context } from "../../context.ts";
import { pause } from "../../db/database.ts";
import { ApiError, unavailable } from "../../errors.ts";
import { placed } from "../../placement.ts";
import { toHex } from "../../secrets/bytes.ts";
import { hmacKeys } from "../../secrets/sealing.ts";
import { unauthorized } from "../caller.ts";
import { type Attempt, recordRefusal } from "./audit.ts";
import { type Admission, type Guess, LONGEST_CHECK_MS } from "./ledger.ts";
import { sourceOf } from "./source.ts";

const LONGEST_PAUSE_MS = 1000;

export interface SecretAttempt extends Attempt {
  /** The name or id whose secret is being tried. */
  account: string;
  /** All that was presented, the secret included. */
  presented: unknown;
}

async function digests({ env }: Context, { account, presented }: SecretAttempt): Promise<Guess> {
  const [key] = await hmacKeys(env, "rackwire sign-in throttle");
  const digest = async (value: unknown) => {
    const text = new TextEncoder().encode(JSON.stringify(value));
    return toHex(new Uint8Array(await crypto.subtle.sign("HMAC", key, text), 0, 12));
  };
  return { account: await digest(account), guess: await digest(presented) };
}

/** Waits for the outcome of the guesses ahead, so that a crowd of right ones is not refused. */
async function admission(throttle: SignInThrottle, guess: Guess): Promise<Admission> {
  const deadline = Date.now() + LONGEST_CHECK_MS + LONGEST_PAUSE_MS;
  for (;;) {
    const late = Date.now() > deadline;
    const answer = await throttle.admit(guess);
    if (!answer.undecided) return answer;
    if (late) throw unavailable("Too many sign-ins from this address are being checked at once. Try again.");
    await pause(LONGEST_PAUSE_MS);
  }
}

/**
 * Returns what `check` proves, or throws 401 if that is nothing, or 429 without calling it.
 * `first` says that the account has not signed in from this address within the hour.
 */
export async function throttled<Proof>(
  context: Context,
  attempt: SecretAttempt,
  check: () => Promise<Proof | undefined>,
): Promise<{ proof: Proof; first: boolean }> {
  // itty-durable takes no location, but needs only these two methods of a namespace.
  const get = (name: string) => placed(context.env, context.env.SIGN_IN_THROTTLES, name);
  const objects = proxyDurable({ idFromName: (name: string) => name, get }, { parse: true });
  const throttle: SignInThrottle = objects.get(sourceOf(attempt.address));
  const guess = await digests(context, attempt);

  const { waitSeconds, record } = await admission(throttle, guess);
  if (waitSeconds > 0) {
    if (record) await recordRefusal(context, attempt, "throttled");
    throw new ApiError(429, `Too many failed sign-ins from this address. Try again in ${waitSeconds} s.`, {
      "Retry-After": String(waitSeconds),
    });
  }

  const proof = await check().catch(async (error: unknown) => {
    const refused = error instanceof ApiError && error.status === 401;
    await (refused ? throttle.failed(guess) : throttle.abandoned(guess));
    throw error;
  });
  if (proof !== undefined) return { proof, first: await throttle.succeeded(guess) };
  if (await throttle.failed(guess)) await recordRefusal(context, attempt, "credentials");
  throw unauthorized(
    attempt.method === "application_credential"
      ? "The application credential is unknown or expired, or its secret is wrong."
      : "Incorrect username or password",
  );
}

/**
 * The throttle's rules, for one source address. Nothing is counted against an account across addresses, so
 * nobody can lock a user out from elsewhere. Accounts and guesses are keyed digests here, never the text.
 */

import { DAY_MS, HOUR_MS } from "../../time.ts";

export const Throttle = {
  windowMs: 300_000,
  /** Different guesses at one account, and also failures of one guess. */
  perAccount: 10,
  /** Different guesses in all. Accounts that have signed in from this address are spared this limit. */
  perAddress: 100,
  /** Refusals that go to the change log. */
  recorded: 20,
} as const;

/** A guess with no outcome after this long was lost with its request, and counts as wrong. */
export const LONGEST_CHECK_MS = 30_000;
const KNOWN_MS = 7 * DAY_MS;
const MOST_KNOWN = 500;
const RECORD_SUCCESS_MS = HOUR_MS;

export interface Guess {
  account: string;
  guess: string;
}

export interface Ledger {
  /** Oldest first. A guess counts from when it is admitted, so that parallel ones cannot outrun the limit. */
  guesses: (Guess & { at: number; failures: number })[];
  known: { account: string; at: number }[];
  /** When refusals were recorded. */
  recorded: number[];
  /** When it was last recorded that the address is being throttled. */
  noticedAt: number;
}

export const emptyLedger = (): Ledger => ({ guesses: [], known: [], recorded: [], noticedAt: 0 });

const isSame = (one: Guess) => (other: Guess) => one.guess === other.guess;

/** When the guess may be tried, if not now. */
function blockedUntil({ guesses, known }: Ledger, wanted: Guess): number | undefined {
  // A repeat learns nothing new, so a client with a stale password holds up only itself.
  const repeated = guesses.find(isSame(wanted));
  if (repeated) return repeated.failures < Throttle.perAccount ? undefined : repeated.at + Throttle.windowMs;
  const atAccount = guesses.filter(({ account }) => account === wanted.account);
  const spared = known.some(({ account }) => account === wanted.account);
  const blocking = [
    atAccount.at(-Throttle.perAccount),
    spared ? undefined : guesses.at(-Throttle.perAddress),
  ];
  const times = blocking.flatMap((each) => (each ? [each.at + Throttle.windowMs] : []));
  return times.length > 0 ? Math.max(...times) : undefined;
}

export interface Admission {
  /** Zero if the guess may be tried. */
  waitSeconds: number;
  record: boolean;
  /** It is held up only by guesses that are still being checked, and may be right. Ask again shortly. */
  undecided?: true;
}

export function admit(ledger: Ledger, wanted: Guess, now: number): Admission {
  const since = now - Throttle.windowMs;
  ledger.guesses = ledger.guesses.filter(({ at }) => at > since);
  ledger.recorded = ledger.recorded.filter((at) => at > since);
  ledger.known = ledger.known.filter(({ at }) => at > now - KNOWN_MS);

  const until = blockedUntil(ledger, wanted);
  if (until === undefined) {
    if (!ledger.guesses.some(isSame(wanted))) ledger.guesses.push({ ...wanted, at: now, failures: 0 });
    return { waitSeconds: 0, record: false };
  }
  const wrong = ledger.guesses.filter(({ at, failures }) => failures > 0 || at <= now - LONGEST_CHECK_MS);
  if (blockedUntil({ ...ledger, guesses: wrong }, wanted) === undefined)
    return { waitSeconds: 1, record: false, undecided: true };
  const record = ledger.noticedAt <= since;
  if (record) ledger.noticedAt = now;
  return { waitSeconds: Math.ceil((until - now) / 1000), record };
}

/** Says whether to record the refusal. */
export function noteFailure(ledger: Ledger, failed: Guess, now: number): boolean {
  const entry = ledger.guesses.find(isSame(failed));
  if (!entry || ++entry.failures > 1 || ledger.recorded.length >= Throttle.recorded) return false;
  ledger.recorded.push(now);
  return true;
}

/** Takes back this guess only: a user's sign-ins do not buy a neighbour more guesses. */
export function withdraw(ledger: Ledger, guess: Guess): void {
  ledger.guesses = ledger.guesses.filter((each) => !isSame(guess)(each));
}

/** Says whether this is the account's first success here for an hour. */
export function noteSuccess(ledger: Ledger, { account }: Guess, now: number): boolean {
  if (ledger.known.some((each) => each.account === account && each.at > now - RECORD_SUCCESS_MS))
    return false;
  const others = ledger.known.filter((each) => each.account !== account);
  ledger.known = [...others, { account, at: now }].slice(-MOST_KNOWN);
  return true;
}

/** How long the ledger is worth keeping if nothing more happens. */
export const usefulForMs = (ledger: Ledger): number =>
  ledger.known.length > 0 ? KNOWN_MS : Throttle.windowMs;

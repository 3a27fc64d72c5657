import { expect, test } from "vitest";
import {
  admit,
  emptyLedger,
  LONGEST_CHECK_MS,
  noteFailure,
  noteSuccess,
  Throttle,
  withdraw,
} from "../../../../src/identity/sign-in/ledger.ts";
import { sourceOf } from "../../../../src/identity/sign-in/source.ts";

const NOW = 1e12;
const guess = (account, password) => ({ account, guess: `${account} ${password}` });
const wait = (ledger, account, password, now = NOW) =>
  admit(ledger, guess(account, password), now).waitSeconds;

function fail(ledger, account, password) {
  return wait(ledger, account, password) === 0 && noteFailure(ledger, guess(account, password), NOW);
}

function succeed(ledger, account, now = NOW) {
  expect(wait(ledger, account, "right", now)).toBe(0);
  withdraw(ledger, guess(account, "right"));
  return noteSuccess(ledger, guess(account, "right"), now);
}

test("an account's guesses run out until the window has passed, and a success between them buys none", () => {
  const ledger = emptyLedger();
  for (let tried = 0; tried < Throttle.perAccount; tried++) {
    succeed(ledger, "a");
    fail(ledger, "a", tried);
  }
  expect([wait(ledger, "a", "right", NOW + 1000), wait(ledger, "b", "right")]).toEqual([299, 0]);
  expect(wait(ledger, "a", "right", NOW + Throttle.windowMs)).toBe(0);
});

test("a client that repeats a stale password holds up only itself", () => {
  const ledger = emptyLedger();
  for (let tried = 0; tried < 50; tried++) fail(ledger, "a", "stale");
  expect([wait(ledger, "a", "stale"), wait(ledger, "a", "right")]).toEqual([300, 0]);
});

test("spraying many accounts stops, fills little of the log, and spares those who have signed in from there", () => {
  const ledger = emptyLedger();
  succeed(ledger, "regular");
  const recorded = Array.from({ length: 500 }, (_, index) => fail(ledger, `user ${index}`, "x")).filter(
    Boolean,
  );
  expect([ledger.guesses.length, recorded.length]).toEqual([Throttle.perAddress, Throttle.recorded]);
  expect([wait(ledger, "newcomer", "right"), wait(ledger, "regular", "right")]).toEqual([300, 0]);
});

test.each([
  ["one name", Throttle.perAccount, () => "a"],
  ["many", Throttle.perAddress, (index) => `user ${index}`],
])("guesses at %s that are still being checked make the next wait, until they are lost", (_, most, name) => {
  const ledger = emptyLedger();
  for (let index = 0; index < most; index++) wait(ledger, name(index), index);
  const next = (now) => admit(ledger, guess("a", "right"), now);
  expect(next(NOW)).toMatchObject({ undecided: true, record: false });
  expect(next(NOW + LONGEST_CHECK_MS)).toEqual({ waitSeconds: 270, record: true });
  withdraw(ledger, guess(name(0), 0));
  expect(next(NOW + LONGEST_CHECK_MS).waitSeconds).toBe(0);
});

test("a success is news once an hour", () => {
  const ledger = emptyLedger();
  expect([0, 59, 61].map((minutes) => succeed(ledger, "a", NOW + minutes * 60_000))).toEqual([
    true,
    false,
    true,
  ]);
});

test.each([
  ["192.0.2.1", "192.0.2.1"],
  ["::ffff:192.0.2.1", "192.0.2.1"],
  ["2001:DB8:0:1:a:b:c:d", "2001:db8:0:1::/64"],
  [null, "unknown"],
])("the source of %s is %s", (address, source) => {
  expect(sourceOf(address)).toBe(source);
});

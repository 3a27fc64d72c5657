import { pbkdf2Sync } from "node:crypto";
import { expect, test } from "vitest";
import { hashPassword, matchesHash, matchesHashAgain } from "../../../../src/identity/sign-in/passwords.ts";
import { PlatformLimit } from "../../../../src/limits.ts";

test("a hash is salted PBKDF2, with no more rounds than Cloudflare allows", async () => {
  const hash = await hashPassword("pässword");
  const [, rounds, salt, digest] = hash.split("$");
  expect(Number(rounds)).toBeLessThanOrEqual(PlatformLimit.pbkdf2Rounds);
  expect(digest).toBe(pbkdf2Sync("pässword", salt, Number(rounds), 32, "sha512").toString("hex"));
  expect(await hashPassword("pässword")).not.toBe(hash);
});

test.each([matchesHash, matchesHashAgain])(
  "only the password matches, and nothing matches no hash (%#)",
  async (matches) => {
    const hash = await hashPassword("right");
    expect([await matches("right", hash), await matches("wrong", hash)]).toEqual([true, false]);
    expect([await matches("right", null), await matches("", undefined)]).toEqual([false, false]);
  },
);
